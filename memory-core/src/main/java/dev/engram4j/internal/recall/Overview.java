package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.embed.Mark;
import dev.engram4j.internal.facts.Fact;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * Ranks what is known of a user as a whole: by how much it matters, and spread over areas of life.
 */
final class Overview {
  private static final int SHORTLIST = 300;

  /** What each better statement of the same area takes from the log relevance. */
  private static final double CROWDING = 1.5;

  /** The probability of still mattering in a month, below which a statement is left out. */
  private static final double LASTING = 0.6;

  /** What it adds to the log relevance to belong surely to one area of life. */
  private static final float CLEAR_AREA = 3;

  /** What a fact's importance adds to or takes from the best statement's log relevance. */
  private static final double IMPORTANCE = 10;

  private static final double USUAL_IMPORTANCE = 0.6;

  private Overview() {}

  /** Returns facts and statements, best first. */
  static List<Weighed> of(Match match) {
    List<Weighed> weighed = statements(match);
    double best = weighed.stream().mapToDouble(Weighed::log).max().orElse(0);
    match.corpus.facts().current().stream()
        .sorted(Comparator.comparingDouble(Fact::importance).thenComparing(Fact.BY_TIME).reversed())
        .limit(SHORTLIST)
        .forEach(
            fact -> {
              double log = best + IMPORTANCE * (fact.importance() - USUAL_IMPORTANCE);
              weighed.add(Weighed.by("importance", log, match.sentences.of(fact)));
            });
    weighed.sort(Weighed.BEST_FIRST);
    return weighed;
  }

  private static boolean matters(Match match, Row row) {
    return row.sentence().gist().is(Mark.LASTING) >= LASTING
        || match.table.episode(row.doc()).importance() > USUAL_IMPORTANCE;
  }

  private static List<Weighed> statements(Match match) {
    StatementTable table = match.table.statements;
    // What clearly belongs to an area of life says more about a person than a fault report does.
    float[] telling = StatementTable.byArea(area -> area == Area.TROUBLE ? 0 : CLEAR_AREA);
    float[] priors = new float[match.query.profile.statements() == 0 ? 0 : table.size()];
    for (int n = 0; n < priors.length; n++) {
      priors[n] = table.priors[n] + telling[table.areas[n]] * table.inArea[n] * table.inArea[n];
    }
    int[] taken = new int[telling.length];
    List<Weighed> weighed = new ArrayList<>();
    for (int number :
        TopK.among(priors, SHORTLIST, n -> match.mayQuote(n) && matters(match, table.row(n)))) {
      double lasting = priors[number];
      double crowding = -CROWDING * taken[table.areas[number]]++;
      weighed.add(
          new Weighed(
              BlockCandidate.of(table.row(number)),
              lasting + crowding,
              () -> Map.of("lasting", lasting, "crowded area", crowding)));
    }
    return weighed;
  }
}
