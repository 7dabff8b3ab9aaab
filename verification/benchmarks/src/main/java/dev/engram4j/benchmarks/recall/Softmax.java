package dev.engram4j.benchmarks.recall;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * Fits weights under which a softmax over each shortlist gives its evidence the most probability.
 * The loss is convex and the weights are few, so Newton's method finds the optimum in a few steps.
 */
final class Softmax {
  private static final double RIDGE = 3e-4;
  private static final double CONVERGED = 1e-4;
  private static final int MOST_STEPS = 30;

  /** A set counts for less than its size, so that the largest does not decide alone. */
  private static final double SIZE_DISCOUNT = 0.6;

  private final List<Example> examples;
  private final double[] shares;

  Softmax(List<Example> all) {
    examples = all.stream().filter(example -> example.isFitted() && example.listed() > 0).toList();
    Map<String, Long> sizes = examples.stream().collect(groupingBy(e -> e.set(), counting()));
    double[] raw =
        examples.stream()
            .mapToDouble(e -> Math.pow((double) sizes.getOrDefault(e.set(), 1L), -SIZE_DISCOUNT))
            .toArray();
    double total = Arrays.stream(raw).sum();
    shares = Arrays.stream(raw).map(share -> share / total).toArray();
  }

  /** Returns the best weights for the signals in use, and 0 for the others. */
  double[] fit(double[] start, BitSet used) {
    int[] free = used.stream().toArray();
    double[] weights = new double[start.length];
    used.stream().forEach(s -> weights[s] = start[s]);
    double loss = loss(weights);
    for (int step = 0; step < MOST_STEPS; step++) {
      double[] from = weights.clone();
      double[] direction = newtonStep(from, free);
      double before = loss;
      double length = 1;
      do {
        for (int k = 0; k < free.length; k++) {
          weights[free[k]] = from[free[k]] - length * direction[k];
        }
        loss = loss(weights);
        length /= 2;
      } while (loss > before && length > 1e-3);
      if (before - loss < CONVERGED) {
        break;
      }
    }
    return weights;
  }

  private double loss(double[] weights) {
    double loss = RIDGE / 2 * Arrays.stream(weights).map(w -> w * w).sum();
    for (int e = 0; e < shares.length; e++) {
      Example example = examples.get(e);
      double[] chances = chances(example, weights);
      for (int i = 0; i < chances.length; i++) {
        loss -= example.isEvidence()[i] ? shares[e] * Math.log(chances[i]) / example.listed() : 0;
      }
    }
    return loss;
  }

  private double[] newtonStep(double[] weights, int[] free) {
    int n = free.length;
    // The Hessian, with the gradient as one more column.
    double[][] system = new double[n][n + 1];
    double[] centred = new double[n];
    for (int e = 0; e < shares.length; e++) {
      Example example = examples.get(e);
      double[] chances = chances(example, weights);
      double[] mean = new double[n];
      for (int i = 0; i < chances.length; i++) {
        for (int k = 0; k < n; k++) {
          mean[k] += chances[i] * example.rows()[i][free[k]];
        }
      }
      for (int i = 0; i < chances.length; i++) {
        for (int k = 0; k < n; k++) {
          centred[k] = example.rows()[i][free[k]] - mean[k];
          system[k][n] -= example.isEvidence()[i] ? shares[e] * centred[k] / example.listed() : 0;
        }
        for (int k = 0; k < n; k++) {
          addMultiple(system[k], shares[e] * chances[i] * centred[k], centred);
        }
      }
    }
    for (int k = 0; k < n; k++) {
      system[k][k] += RIDGE;
      system[k][n] += RIDGE * weights[free[k]];
    }
    return solve(system);
  }

  /** Gauss-Jordan elimination; a positive definite matrix needs no pivoting. */
  private static double[] solve(double[][] system) {
    int n = system.length;
    for (int pivot = 0; pivot < n; pivot++) {
      for (int row = 0; row < n; row++) {
        if (row != pivot) {
          addMultiple(system[row], -system[row][pivot] / system[pivot][pivot], system[pivot]);
        }
      }
    }
    double[] solution = new double[n];
    Arrays.setAll(solution, k -> system[k][n] / system[k][k]);
    return solution;
  }

  private static void addMultiple(double[] sum, double factor, double[] row) {
    for (int k = 0; k < row.length; k++) {
      sum[k] += factor * row[k];
    }
  }

  private static double[] chances(Example example, double[] weights) {
    double[] chances = example.logits(weights);
    double most = Arrays.stream(chances).max().orElse(0);
    Arrays.setAll(chances, i -> Math.exp(chances[i] - most));
    double total = Arrays.stream(chances).sum();
    Arrays.setAll(chances, i -> chances[i] / total);
    return chances;
  }
}
