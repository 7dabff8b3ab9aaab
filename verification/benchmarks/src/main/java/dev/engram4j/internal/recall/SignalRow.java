package dev.engram4j.internal.recall;

import dev.engram4j.internal.store.format.Episode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A shortlisted episode or statement before any weight or floor is applied, which is what the
 * trainer fits to. It shares the ranker's package, whose signals are not public.
 *
 * @param text the episode's text, or the statement
 * @param values the value of each {@link Signal} or {@link StatementSignal}, in their order
 * @param boost the product of the episode's boosts
 */
public record SignalRow(Episode episode, String text, List<Double> values, double boost) {
  /** Returns the rows of a question's shortlist of episodes. */
  public static List<SignalRow> ofEpisodes(ParsedQuery query, Corpus corpus) {
    Match match = new Match(query, corpus);
    List<SignalRow> rows = new ArrayList<>();
    for (int doc : match.shortlist) {
      List<Double> values = Signal.ALL.stream().map(signal -> signal.of(match, doc)).toList();
      rows.add(of(match, doc, match.table.episode(doc).text(), values));
    }
    return rows;
  }

  /** Returns the rows of a request's shortlist of statements, made at least so long. */
  public static List<SignalRow> ofStatements(ParsedQuery query, Corpus corpus, int length) {
    Match match = new Match(query, corpus);
    StatementRanker ranker = new StatementRanker(match);
    int[] numbers = ranker.shortlist(length);
    double[][] values = ranker.measure(numbers);
    List<SignalRow> rows = new ArrayList<>();
    for (int i = 0; i < numbers.length; i++) {
      StatementTable.Row row = match.table.statements.row(numbers[i]);
      String text = row.range().of(match.table.episode(row.doc()).text());
      rows.add(of(match, row.doc(), text, Arrays.stream(values[i]).boxed().toList()));
    }
    return rows;
  }

  private static SignalRow of(Match match, int doc, String text, List<Double> values) {
    Episode episode = match.table.episode(doc);
    double boost =
        match.boosts.ofEpisode(doc, false, false).values().stream()
            .reduce(1.0, (product, factor) -> product * factor);
    return new SignalRow(episode, text, values, boost);
  }
}
