package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.Area;
import dev.engram4j.internal.recall.StatementTable.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Finds the statements of one owner that a request or an overview needs. There is no floor. */
final class StatementRanker {
  private static final int LEADERS = 5;
  private static final int MOST_CHARS_A_TOKEN = 4;
  private static final int LINE_CHARS = 20;
  private static final int OVERVIEW_SHORTLIST = 300;

  /** In an overview, what each better statement of the same area takes from the log relevance. */
  private static final double CROWDING = 1;

  private static final float CLEAR_AREA = 3;

  @SuppressWarnings("EnumOrdinal") // The table numbers areas so.
  private static final int TROUBLE = Area.TROUBLE.ordinal();

  private final Match match;
  private final StatementTable table;
  private final int limit;

  /** A statement, the logarithm of its relevance, and the explanation of that. */
  record WeighedStatement(int number, double log, Supplier<Map<String, Double>> signals) {}

  StatementRanker(Match match) {
    this.match = match;
    table = match.table.statements();
    limit = Math.min(match.inquiry.question().profile().statements(), table.size());
  }

  /** Returns the best statements, best first. */
  List<WeighedStatement> search() {
    if (limit == 0 || match.inquiry.statementShare() == 0) {
      return List.of();
    }
    List<WeighedStatement> ranked =
        withoutRepeats(match.inquiry.isOverview() ? overview() : forRequest());
    ranked.sort(Comparator.comparingDouble(WeighedStatement::log).reversed());
    // Those that no budget could hold are not worth a search for the later word.
    long room = (long) MOST_CHARS_A_TOKEN * match.inquiry.question().profile().budget();
    int count = 0;
    while (count < Math.min(limit, ranked.size()) && room > 0) {
      room -= LINE_CHARS + table.row(ranked.get(count++).number()).range().length();
    }
    return ranked.subList(0, count);
  }

  /** Returns the value of each signal for some statements. */
  double[][] measure(StatementMatch against, int[] numbers) {
    double[] weights = StatementSignal.WEIGHTS.of(match.basis());
    int last = weights.length - 1;
    double[][] values = new double[numbers.length][weights.length];
    TopK best = new TopK(LEADERS);
    for (int i = 0; i < numbers.length; i++) {
      for (int s = 0; s < last; s++) {
        StatementSignal signal = StatementSignal.ALL.get(s);
        values[i][s] =
            signal.isUsedWith(match.basis()) ? signal.of(against, table.row(numbers[i])) : 0;
      }
      best.offer(i, (float) Weights.sum(weights, values[i]));
    }
    int[] leading = best.numbers();
    double highest = leading.length == 0 ? 0 : Weights.sum(weights, values[leading[0]]);
    against.setLeaders(
        Arrays.stream(leading).mapToObj(i -> table.row(numbers[i])).toList(),
        Arrays.stream(leading)
            .mapToDouble(i -> Math.exp(Weights.sum(weights, values[i]) - highest))
            .toArray());
    for (int i = 0; i < numbers.length && weights[last] != 0; i++) {
      values[i][last] = StatementSignal.FOLLOWS_MATCH.of(against, table.row(numbers[i]));
    }
    return values;
  }

  private List<WeighedStatement> forRequest() {
    StatementMatch against = new StatementMatch(match);
    int[] numbers = against.shortlist(limit + limit / 2);
    double[][] values = measure(against, numbers);
    Weights.Basis basis = match.basis();
    List<WeighedStatement> weighed = new ArrayList<>();
    for (int i = 0; i < numbers.length; i++) {
      double[] row = values[i];
      double log = Weights.sum(StatementSignal.WEIGHTS.of(basis), row);
      weighed.add(
          new WeighedStatement(numbers[i], log, () -> StatementSignal.WEIGHTS.explain(basis, row)));
    }
    return weighed;
  }

  /** Returns the most lasting statements, spread over the areas of life. */
  private List<WeighedStatement> overview() {
    StatementColumns columns = table.columns();
    float[] priors = new float[table.size()];
    for (int number = 0; number < priors.length; number++) {
      // What clearly belongs to an area of life says more about a person than a fault report does.
      float clarity =
          columns.areas[number] == TROUBLE ? 0 : columns.inArea[number] * columns.inArea[number];
      priors[number] = columns.priors[number] + CLEAR_AREA * clarity;
    }
    int[] taken = new int[Area.values().length];
    List<WeighedStatement> weighed = new ArrayList<>();
    for (int number : TopK.among(priors, Math.max(OVERVIEW_SHORTLIST, limit), match::mayQuote)) {
      double lasting = priors[number];
      double crowding = -CROWDING * taken[columns.areas[number]]++;
      weighed.add(
          new WeighedStatement(
              number,
              lasting + crowding,
              () -> Map.of("lasting", lasting, "crowded area", crowding)));
    }
    return weighed;
  }

  /** Keeps the latest of statements with the same words, since it may undo one in between. */
  private List<WeighedStatement> withoutRepeats(List<WeighedStatement> all) {
    Map<List<Long>, WeighedStatement> latest = new HashMap<>();
    for (WeighedStatement one : all) {
      Row row = table.row(one.number());
      latest.merge(
          List.of(row.sentence().wording(), (long) match.table.speaker(row.doc())),
          one,
          (a, b) -> match.table.isLater(docOf(b), docOf(a)) ? b : a);
    }
    List<WeighedStatement> kept = new ArrayList<>(latest.values());
    kept.sort(Comparator.comparingInt(WeighedStatement::number));
    return kept;
  }

  private int docOf(WeighedStatement statement) {
    return table.row(statement.number()).doc();
  }
}
