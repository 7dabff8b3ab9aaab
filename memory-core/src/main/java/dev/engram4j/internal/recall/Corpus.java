package dev.engram4j.internal.recall;

import dev.engram4j.internal.facts.Ending;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongToIntFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One owner's memories as a query may see them.
 *
 * @param facts the current facts that the query may see
 * @param visible the episodes that may appear at all, even as surrounding turns; null means all
 * @param wanted the episodes that may be hits, by the query's filters; null means all
 * @param inWindow the episodes that the model is sent anyway, and that the block leaves out
 * @param endings the facts of an episode that have ended
 * @param recallCount how often the episode or fact with a serial has been recalled
 */
public record Corpus(
    SearchIndex index,
    List<Fact> facts,
    @Nullable Predicate<Episode> visible,
    @Nullable Predicate<Episode> wanted,
    Predicate<Episode> inWindow,
    Function<Episode, List<Ending>> endings,
    LongToIntFunction recallCount) {

  /** Returns whether an episode is both visible and wanted. */
  public boolean mayHit(Episode episode) {
    return (visible == null || visible.test(episode)) && (wanted == null || wanted.test(episode));
  }
}
