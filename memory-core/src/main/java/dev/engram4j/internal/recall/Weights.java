package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Resources;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;

/** The weights of some signals, as the trainer in the benchmarks fitted them. */
public final class Weights {
  /**
   * The vectors that are available for ranking, from most to none. Each basis has its own weights.
   */
  public enum Basis {
    /** Vectors of passages and of tokens. */
    TOKENS,
    /** Vectors of passages only. */
    PASSAGES,
    /** No vectors. */
    KEYWORDS
  }

  /** A signal, as an enum's constant. */
  public interface Weighted {
    String name();

    /** Returns the least basis on which it can be computed. */
    Basis needs();

    /** Returns the name under which a hit's explanation and the table of weights list it. */
    default String label() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    /** Returns whether the signal can be computed on a basis. */
    default boolean isUsedWith(Basis basis) {
      return basis.compareTo(needs()) <= 0;
    }
  }

  /**
   * An episode or statement that has been weighed.
   *
   * @param number an episode's doc, or a statement's number
   * @param log the logarithm of its relevance
   * @param signals explains the relevance; it is worked out on demand, since few callers ask
   */
  record Weighed(int number, double log, Supplier<Map<String, Double>> signals) {
    static final Comparator<Weighed> BEST_FIRST =
        Comparator.comparingDouble(Weighed::log).reversed();
  }

  private final List<String> labels;
  private final Map<Basis, double[]> columns = new EnumMap<>(Basis.class);

  /** Reads a table with a row for each signal and a column for each basis. */
  Weights(String resource, List<? extends Weighted> signals) {
    labels = signals.stream().map(Weighted::label).toList();
    List<String> lines = Resources.lines(Weights.class, resource);
    int column = 0;
    for (Basis basis : Basis.values()) {
      double[] weights = new double[labels.size()];
      column++;
      for (String line : lines.subList(1, lines.size())) {
        String[] cells = line.split("\t", -1);
        weights[labels.indexOf(cells[0])] = Double.parseDouble(cells[column]);
      }
      columns.put(basis, weights);
    }
  }

  /** Returns a weight for each signal, in their order. Nobody may change them. */
  double[] of(Basis basis) {
    return requireNonNull(columns.get(basis));
  }

  /** Weighs the values that the signals have for an episode or statement. */
  Weighed weigh(int number, Basis basis, double[] values) {
    double[] weights = of(basis);
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      sum += weights[i] * values[i];
    }
    return new Weighed(number, sum, () -> explain(weights, values));
  }

  private Map<String, Double> explain(double[] weights, double[] values) {
    Map<String, Double> parts = new LinkedHashMap<>();
    for (int i = 0; i < values.length; i++) {
      if (weights[i] * values[i] != 0) {
        parts.put(labels.get(i), weights[i] * values[i]);
      }
    }
    return Collections.unmodifiableMap(parts);
  }
}
