package dev.engram4j.internal.memory;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.BulkLoader;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.store.format.Names;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Loads the owners whose journals' names start with a prefix: all, or a tenant's. */
public record BulkLoad(OwnerCache owners, Recorder recorder, Capture capture, String prefix)
    implements BulkLoader {

  /** Returns the same for the owners with a longer prefix. */
  public BulkLoad within(String narrowed) {
    return new BulkLoad(owners, recorder, capture, narrowed);
  }

  @Override
  public int record(MemoryScope scope, List<EpisodeDraft> drafts) {
    return recorder.recordTurns(checked(scope), drafts);
  }

  @Override
  public Map<String, EpisodicEntry> find(MemoryScope owner, Collection<String> ids) {
    return owners.read(
        checked(owner),
        state -> {
          Map<String, EpisodicEntry> found = new HashMap<>();
          ids.forEach(id -> state.episodes().byId(id).ifPresent(e -> found.put(id, e)));
          return Map.copyOf(found);
        });
  }

  @Override
  public String redact(String text) {
    return capture.redact(text);
  }

  private MemoryScope checked(MemoryScope scope) {
    if (!Names.journal(scope.owner()).startsWith(prefix)) {
      throw new IllegalArgumentException("This is confined to another tenant than the owner's.");
    }
    return scope;
  }
}
