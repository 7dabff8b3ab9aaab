package dev.engram4j.internal.recall;

import dev.engram4j.internal.journal.Episode;
import java.util.Arrays;
import java.util.List;

/**
 * A shortlisted episode before any weight or floor is applied, which is what the trainer fits to.
 *
 * @param values the value of each {@link Signal}, in their order
 * @param boost the product of the episode's boosts
 */
public record SignalRow(Episode episode, List<Double> values, double boost) {
  /** Returns the rows of a question's shortlist. */
  public static List<SignalRow> of(Question question, Corpus corpus) {
    Match match = new Match(new Inquiry(question), corpus);
    EpisodeRanker ranker = new EpisodeRanker(match);
    return Arrays.stream(match.shortlist)
        .mapToObj(
            slot ->
                new SignalRow(
                    match.table.episode(slot),
                    Arrays.stream(Signal.values()).map(signal -> signal.of(match, slot)).toList(),
                    ranker.found(slot).boost()))
        .toList();
  }
}
