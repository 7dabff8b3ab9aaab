package dev.engram4j.benchmarks.recall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SoftmaxTest {
  private static final int ROWS = 10;

  @Test
  void fittingRecoversTheWeightsThatChoseTheEvidenceAndLeavesAnUnusedSignalAtZero() {
    Random random = new Random(7);
    List<Example> examples = new ArrayList<>();
    for (int e = 0; e < 2_000; e++) {
      examples.add(draw(random));
    }
    BitSet used = new BitSet();
    used.set(0, 2);

    double[] weights = new Softmax(examples).fit(new double[] {0, 0, 5}, used);

    assertThat(weights).containsExactly(new double[] {2, -1, 0}, within(0.15));
    assertThat(weights[2]).isZero();
  }

  @Test
  void evidenceThatMissedTheShortlistCountsAsNotFound() {
    Example example =
        new Example(
            "set",
            0,
            true,
            new double[][] {{1}, {2}},
            new double[2],
            new double[] {1, 1},
            new boolean[] {false, true},
            4);

    assertThat(example.recall(new double[] {1})).isEqualTo(0.25);
    assertThat(example.recall(new double[] {-1})).isZero();
  }

  /** The highest of logits plus Gumbel noise is a draw from their softmax. */
  private static Example draw(Random random) {
    double[][] rows = new double[ROWS][];
    int chosen = 0;
    double highest = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < ROWS; i++) {
      rows[i] = new double[] {random.nextGaussian(), random.nextGaussian(), random.nextGaussian()};
      double noisy = 2 * rows[i][0] - rows[i][1] - Math.log(-Math.log(random.nextDouble()));
      if (noisy > highest) {
        highest = noisy;
        chosen = i;
      }
    }
    boolean[] isEvidence = new boolean[ROWS];
    isEvidence[chosen] = true;
    return new Example("set", 0, true, rows, new double[ROWS], new double[ROWS], isEvidence, 1);
  }
}
