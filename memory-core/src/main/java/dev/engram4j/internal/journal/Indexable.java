package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.recall.StatementSplitter;
import dev.engram4j.internal.store.Catalog;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Range;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A text that gets vectors: an episode, or the sentence of a fact change that asserts a fact.
 *
 * @param source the episode or fact change
 */
public record Indexable(long serial, Role role, String text, Entry source) {
  /** Returns the first items after a serial, in order. */
  public static List<Indexable> after(OwnerState state, long serial, int limit) {
    return Stream.concat(
            SortedMaps.values(state.episodes().bySerial().tailMap(serial, false))
                .limit(limit)
                .map(Indexable::of),
            SortedMaps.values(state.facts().changes().tailMap(serial, false))
                .filter(FactChange::asserts)
                .limit(limit)
                .map(Indexable::of))
        .sorted(Comparator.comparingLong(Indexable::serial))
        .limit(limit)
        .toList();
  }

  public static Optional<Indexable> at(OwnerState state, long serial) {
    return Optional.ofNullable(state.episodes().bySerial().get(serial))
        .map(Indexable::of)
        .or(() -> Optional.ofNullable(state.facts().changes().get(serial)).map(Indexable::of));
  }

  private static Indexable of(Episode episode) {
    return new Indexable(episode.serial(), episode.role(), episode.text(), episode);
  }

  private static Indexable of(FactChange change) {
    return new Indexable(change.serial(), Role.USER, change.text(), change);
  }

  /** Returns the sentences that get vectors of their own. */
  public List<Range> sentences() {
    return source instanceof Episode episode ? StatementSplitter.toEmbed(episode) : List.of();
  }

  /** Returns this item as a store's own tools show it. */
  public Catalog.Item toCatalogItem(float[] vector) {
    if (source instanceof Episode episode) {
      return listed(episode.id(), episode.kind().name(), episode.time(), episode.scope(), vector);
    }
    FactChange change = (FactChange) source;
    return listed(change.id(), "fact", change.saidAt(), change.scope(), vector);
  }

  private Catalog.Item listed(
      String id, String kind, Instant time, MemoryScope scope, float[] vector) {
    Map<String, String> metadata = new HashMap<>();
    metadata.put("id", id);
    metadata.put("kind", kind);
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
