package dev.engram4j.internal.recall;

import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.VisibleFacts;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A reader's facts, laid out for a search. They seldom change between recalls, so this spares each
 * of those a walk over every fact.
 */
final class FactRows {
  private static final int MOST_REPLACED = 200;

  /** A fact that was set by hand, and a value that it took the place of. */
  record Replaced(String old, Fact current) {}

  final VisibleFacts visible;

  /** Each current fact's doc in the {@link FactTable}, or {@link DocTable#NONE}. */
  final int[] docs;

  final List<Fact> pinned;

  /** The newest replacements by hand. */
  final List<Replaced> replaced;

  private final Map<String, List<Fact>> current;
  private final Map<String, List<Fact>> ended;

  FactRows(VisibleFacts visible, FactTable table) {
    this.visible = visible;
    docs = visible.current().stream().mapToInt(fact -> table.docOf(fact.serial())).toArray();
    pinned = visible.current().stream().filter(Fact::isPinned).toList();
    current = byEpisode(visible.current());
    ended = byEpisode(visible.ended());
    Map<List<String>, List<Fact>> byHand =
        visible.current().stream()
            .filter(fact -> fact.origin() == SemanticFact.Origin.APPLICATION)
            .collect(Collectors.groupingBy(Fact::slot));
    replaced =
        visible.ended().stream()
            .filter(old -> old.status() == SemanticFact.Status.SUPERSEDED)
            .sorted(Fact.BY_TIME.reversed())
            .flatMap(
                old ->
                    byHand.getOrDefault(old.slot(), List.of()).stream()
                        .map(fact -> new Replaced(old.value(), fact)))
            .limit(MOST_REPLACED)
            .toList();
  }

  /** Returns the current facts that rest on an episode. */
  List<Fact> from(Episode episode) {
    return current.getOrDefault(episode.id(), List.of());
  }

  /** Returns the facts that an episode gave and that no longer hold. */
  List<Fact> endedFrom(Episode episode) {
    return ended.getOrDefault(episode.id(), List.of());
  }

  /** An ended fact concerns only the part that holds its value, or every part if none does. */
  List<Fact> endedFrom(Episode episode, Range part) {
    return endedFrom(episode).stream()
        .filter(
            ending ->
                Words.mentions(part.of(episode.text()), ending.value())
                    || !Words.mentions(episode.text(), ending.value()))
        .toList();
  }

  private static Map<String, List<Fact>> byEpisode(List<Fact> facts) {
    Map<String, List<Fact>> byId = new HashMap<>();
    for (Fact fact : facts) {
      fact.episodeIds().forEach(id -> byId.computeIfAbsent(id, any -> new ArrayList<>()).add(fact));
    }
    return byId;
  }
}
