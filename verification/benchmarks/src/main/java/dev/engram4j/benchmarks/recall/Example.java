package dev.engram4j.benchmarks.recall;

import dev.engram4j.internal.recall.SignalRow;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * A question's shortlist, with each row's signals and whether it is evidence.
 *
 * @param isFitted whether weights are fitted to it, or it is only scored
 * @param costs the share of the room for results that each row takes
 * @param evidence how much evidence there is, on the shortlist or not
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
record Example(
    String set,
    int fold,
    boolean isFitted,
    double[][] rows,
    double[] logBoosts,
    double[] costs,
    boolean[] isEvidence,
    int evidence) {

  static Example of(
      String set,
      int fold,
      boolean isFitted,
      List<SignalRow> shortlist,
      IntPredicate isWanted,
      int evidence,
      ToDoubleFunction<SignalRow> cost) {
    double[][] rows = new double[shortlist.size()][];
    boolean[] isEvidence = new boolean[rows.length];
    for (int i = 0; i < rows.length; i++) {
      rows[i] = shortlist.get(i).values().stream().mapToDouble(Double::doubleValue).toArray();
      isEvidence[i] = isWanted.test(i);
    }
    double[] logBoosts = shortlist.stream().mapToDouble(row -> Math.log(row.boost())).toArray();
    double[] costs = shortlist.stream().mapToDouble(cost).toArray();
    return new Example(set, fold, isFitted, rows, logBoosts, costs, isEvidence, evidence);
  }

  /** Returns how many rows are evidence, which is fewer than all if the shortlist missed some. */
  int listed() {
    return (int) IntStream.range(0, rows.length).filter(i -> isEvidence[i]).count();
  }

  /** Returns the logarithm of each row's relevance. */
  double[] logits(double[] weights) {
    double[] logits = new double[rows.length];
    for (int i = 0; i < rows.length; i++) {
      for (int s = 0; s < weights.length; s++) {
        logits[i] += weights[s] * rows[i][s];
      }
    }
    return logits;
  }

  /** Returns the share of the evidence among the best rows that fit, boosts included. */
  double recall(double[] weights) {
    double[] logits = logits(weights);
    List<Integer> ranked =
        IntStream.range(0, rows.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -logits[i] - logBoosts[i]))
            .toList();
    double room = 1 + 1e-9;
    int found = 0;
    for (int i : ranked) {
      room -= costs[i];
      found += room >= 0 && isEvidence[i] ? 1 : 0;
    }
    return (double) found / evidence;
  }
}
