package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.recall.StatementSplitter;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Range;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** A text that gets vectors: an episode, the sentence of an asserted fact, or a message's notes. */
public record Indexable(long serial, Role role, String text, MemoryEntry source) {
  /** Returns the first items after a serial, in order. */
  public static List<Indexable> after(OwnerState state, long serial, int limit) {
    return Stream.<Stream<? extends MemoryEntry>>of(
            SortedMaps.values(state.episodes().bySerial().tailMap(serial, false)),
            SortedMaps.values(state.facts().changes().tailMap(serial, false))
                .filter(FactChange::asserts),
            SortedMaps.values(state.notes().bySerial().tailMap(serial, false))
                .filter(notes -> !notes.notes().isEmpty()))
        .<MemoryEntry>flatMap(ofOneKind -> ofOneKind.limit(limit))
        .sorted(Comparator.comparingLong(MemoryEntry::serial))
        .limit(limit)
        .map(Indexable::of)
        .toList();
  }

  /** Returns the items with these serials, as far as they still exist. */
  public static List<Indexable> at(OwnerState state, Stream<Long> serials) {
    return serials.flatMap(serial -> state.memory(serial).stream()).map(Indexable::of).toList();
  }

  private static Indexable of(MemoryEntry memory) {
    Role role = memory instanceof Episode episode ? episode.role() : Role.USER;
    return new Indexable(memory.serial(), role, memory.text(), memory);
  }

  /** Returns whether the whole text gets vectors. Of notes, only each quote and each cue does. */
  public boolean isEmbeddedWhole() {
    return !(source instanceof Notes);
  }

  /** Returns false if it is known without reading the text that {@link #sentences} has none. */
  public boolean mayHaveSentences() {
    return !(source instanceof FactChange) && role != Role.ASSISTANT && role != Role.TOOL;
  }

  /** Returns the sentences that get vectors of their own. */
  public List<Range> sentences() {
    if (source instanceof Notes notes) {
      return notes.ranges().stream().flatMap(List::stream).toList();
    }
    return source instanceof Episode episode && mayHaveSentences()
        ? StatementSplitter.toEmbed(episode)
        : List.of();
  }

  /** Returns this item as a store's own tools show it. */
  public Catalog.Item toCatalogItem(float[] vector) {
    MemoryScope scope = source.scope();
    Instant time =
        source instanceof Episode episode ? episode.time() : ((FactChange) source).saidAt();
    Map<String, String> metadata = new HashMap<>();
    metadata.put("id", source.id());
    metadata.put("kind", source instanceof Episode episode ? episode.kind().name() : "fact");
    metadata.put("role", role.name().toLowerCase(Locale.ROOT));
    metadata.put("time", time.toString());
    metadata.put("owner_kind", scope.ownerKind().name().toLowerCase(Locale.ROOT));
    metadata.put("owner", scope.ownerId());
    scope.tenant().ifPresent(tenant -> metadata.put("tenant", tenant));
    scope.agent().ifPresent(agent -> metadata.put("agent", agent));
    scope.conversation().ifPresent(conversation -> metadata.put("conversation", conversation));
    return new Catalog.Item(serial, text, vector, metadata);
  }
}
