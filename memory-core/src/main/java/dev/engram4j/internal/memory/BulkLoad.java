package dev.engram4j.internal.memory;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.BulkLoader;
import dev.engram4j.internal.erase.Asker;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Names;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Loads the owners whose journals' names start with a prefix: all, or a tenant's.
 *
 * @param turns what the ids of this import's turns start with
 */
public record BulkLoad(
    OwnerCache owners, Recorder recorder, Settings settings, String prefix, String turns)
    implements BulkLoader {

  /** Returns the same for the owners with a longer prefix. */
  public BulkLoad within(String narrowed) {
    return new BulkLoad(owners, recorder, settings, narrowed, turns);
  }

  /** Returns the same for an import of its own, within which a request to forget stays. */
  public BulkLoad anew() {
    return new BulkLoad(owners, recorder, settings, prefix, Asker.newImport());
  }

  @Override
  public int record(MemoryScope scope, List<EpisodeDraft> drafts) {
    Set<String> erased =
        erased(scope, drafts.stream().flatMap(draft -> draft.id().stream()).toList());
    return recorder.recordTurns(
        scope,
        drafts.stream().filter(draft -> draft.id().filter(erased::contains).isEmpty()).toList(),
        turns);
  }

  @Override
  public Set<String> erased(MemoryScope scope, Collection<String> ids) {
    return owners.read(
        checked(scope),
        state ->
            ids.stream()
                .filter(
                    id ->
                        !settings.reimportErased()
                            && state.progress(OwnerState.erasing(scope, id)) > 0)
                .collect(Collectors.toUnmodifiableSet()));
  }

  @Override
  public Map<String, EpisodicEntry> find(MemoryScope owner, Collection<String> ids) {
    return owners.read(
        checked(owner),
        state -> {
          Map<String, EpisodicEntry> found = new HashMap<>();
          ids.forEach(id -> state.said().byId(id).ifPresent(e -> found.put(id, e)));
          return Map.copyOf(found);
        });
  }

  @Override
  public String redact(String text) {
    return settings.redact(text);
  }

  private MemoryScope checked(MemoryScope scope) {
    if (!Names.journal(scope.owner()).startsWith(prefix)) {
      throw new IllegalArgumentException("This is confined to another tenant than the owner's.");
    }
    return scope;
  }
}
