package dev.engram4j.internal.recall;

import dev.engram4j.internal.store.format.Episode;
import java.util.Arrays;
import java.util.List;

/**
 * A shortlisted episode or statement before any weight or floor is applied, which is what the
 * trainer fits to. It shares the ranker's package, whose signals are not public.
 *
 * @param text the episode's text, or the statement
 * @param values the value of each {@link Signal} , in their order
 * @param boost the product of the episode's boosts
 */
public record SignalRow(Episode episode, String text, List<Double> values, double boost) {
  /** Returns the rows of a question's shortlist of episodes. */
  public static List<SignalRow> ofEpisodes(ParsedQuery query, Corpus corpus) {
    Match match = new Match(query, corpus);
    return Arrays.stream(match.shortlist)
        .mapToObj(doc -> of(match, BlockCandidate.ofEpisode(doc)))
        .toList();
  }

  /** Returns the rows of a request's shortlist of statements, made so long. */
  public static List<SignalRow> ofStatements(ParsedQuery query, Corpus corpus, int length) {
    new Recall(query).addContext(corpus);
    Match match = new Match(query, corpus);
    return match.sentences.statements(length).stream().map(one -> of(match, one)).toList();
  }

  private static SignalRow of(Match match, BlockCandidate candidate) {
    Episode episode = match.table.episode(candidate.doc());
    Row row = candidate.row();
    List<Double> values =
        Signal.ALL.stream()
            .map(
                signal ->
                    signal.isUsedWith(match.basis, row == null) ? signal.of(match, candidate) : 0)
            .toList();
    double boost =
        new Boosts(match.query, match.corpus)
            .ofEpisode(candidate.doc(), false, false).values().stream()
                .reduce(1.0, (product, factor) -> product * factor);
    return new SignalRow(
        episode, row == null ? episode.text() : row.range().of(episode.text()), values, boost);
  }
}
