package dev.engram4j.internal.recall;

import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.VisibleFacts;
import dev.engram4j.internal.store.format.Episode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.function.Predicate;

/**
 * One owner's memories as a query may see them.
 *
 * @param facts the facts that the query may see
 * @param episodes finds an episode by its id
 * @param endedBy finds the episode that ended a fact
 * @param visible the episodes that may appear at all, even as surrounding turns
 * @param wanted the episodes that may be hits, by the query's filters
 * @param inWindow the episodes that the model is sent anyway, and that the block leaves out
 * @param recallCount how often the episode or fact with a serial has been recalled
 */
public record Corpus(
    SearchIndex index,
    VisibleFacts facts,
    Function<String, Optional<Episode>> episodes,
    Function<Fact, Optional<Episode>> endedBy,
    Predicate<Episode> visible,
    Predicate<Episode> wanted,
    Predicate<Episode> inWindow,
    LongToIntFunction recallCount) {

  /** Returns a corpus in which nothing is hidden, has ended or was recalled before. */
  public static Corpus of(SearchIndex index, List<Fact> facts) {
    return new Corpus(
        index,
        new VisibleFacts(facts, List.of()),
        any -> Optional.empty(),
        any -> Optional.empty(),
        any -> true,
        any -> true,
        any -> false,
        any -> 0);
  }

  /** Returns whether an episode is both visible and wanted. */
  boolean mayHit(Episode episode) {
    return visible.test(episode) && wanted.test(episode);
  }
}
