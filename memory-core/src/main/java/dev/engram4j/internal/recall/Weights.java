package dev.engram4j.internal.recall;

import dev.engram4j.internal.support.Resources;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The weights of the {@link Signal}s, as the trainer in the benchmarks fitted them. */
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

  /** For episodes and then for sentences, a column for each basis with a weight for each signal. */
  private static final double[][] COLUMNS = read();

  private Weights() {}

  static Weighed weigh(Match match, BlockCandidate candidate) {
    double[] weights = column(candidate.isEpisode(), match.basis);
    double[] parts = new double[weights.length];
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      parts[i] = weights[i] == 0 ? 0 : weights[i] * Signal.ALL.get(i).of(match, candidate);
      sum += parts[i];
    }
    return new Weighed(candidate, sum, () -> explain(parts));
  }

  /** Returns the part of a sentence's log relevance that depends on no message. */
  static float prior(SentenceFeatures sentence) {
    double[] weights = column(false, Basis.PASSAGES);
    double sum = 0;
    for (int i = 0; i < weights.length; i++) {
      sum += weights[i] * Signal.ALL.get(i).alone(sentence);
    }
    return (float) sum;
  }

  @SuppressWarnings("EnumOrdinal") // The trainer writes the columns in this order.
  private static double[] column(boolean ofEpisodes, Basis basis) {
    return COLUMNS[(ofEpisodes ? 0 : COLUMNS.length / 2) + basis.ordinal()];
  }

  private static Map<String, Double> explain(double[] parts) {
    Map<String, Double> named = new LinkedHashMap<>();
    for (int i = 0; i < parts.length; i++) {
      if (parts[i] != 0) {
        named.put(Signal.ALL.get(i).label(), parts[i]);
      }
    }
    return Collections.unmodifiableMap(named);
  }

  private static double[][] read() {
    List<String> labels = Signal.ALL.stream().map(Signal::label).toList();
    List<String> lines = Resources.lines(Weights.class, "weights.tsv");
    double[][] columns = new double[2 * Basis.values().length][labels.size()];
    for (String line : lines.subList(1, lines.size())) {
      String[] cells = line.split("\t", -1);
      for (int column = 0; column < columns.length; column++) {

        columns[column][labels.indexOf(cells[0])] = Double.parseDouble(cells[column + 1]);
      }
    }
    return columns;
  }
}
