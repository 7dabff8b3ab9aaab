package dev.engram4j.benchmarks.recall;

import dev.engram4j.internal.recall.SignalRow;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A question's shortlist, with each row's signals and whether it is evidence. */
final class Example {
  final String set;
  final int fold;
  final double[][] rows;
  final boolean[] isEvidence;

  /** How many rows are evidence, which is fewer than all of it if the shortlist missed some. */
  final int listed;

  private final double[] logBoosts;
  private final int evidence;

  Example(
      String set,
      int fold,
      double[][] rows,
      double[] logBoosts,
      boolean[] isEvidence,
      int evidence) {
    this.set = set;
    this.fold = fold;
    this.rows = rows;
    this.logBoosts = logBoosts;
    this.isEvidence = isEvidence;
    this.evidence = evidence;
    listed = (int) IntStream.range(0, rows.length).filter(i -> isEvidence[i]).count();
  }

  static Example of(String set, int fold, LabelledQuestion question, List<SignalRow> shortlist) {
    double[][] rows = new double[shortlist.size()][];
    double[] logBoosts = new double[rows.length];
    boolean[] isEvidence = new boolean[rows.length];
    for (int i = 0; i < rows.length; i++) {
      SignalRow row = shortlist.get(i);
      rows[i] = row.values().stream().mapToDouble(Double::doubleValue).toArray();
      logBoosts[i] = Math.log(row.boost());
      isEvidence[i] = question.evidence().contains(row.episode().id());
    }
    return new Example(set, fold, rows, logBoosts, isEvidence, question.evidence().size());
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

  /** Returns the share of the evidence among the best rows, boosts included. */
  double recallAt(int limit, double[] weights) {
    double[] logits = logits(weights);
    long found =
        IntStream.range(0, rows.length)
            .boxed()
            .sorted(Comparator.comparingDouble(i -> -logits[i] - logBoosts[i]))
            .limit(limit)
            .filter(i -> isEvidence[i])
            .count();
    return (double) found / evidence;
  }
}
