package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.recall.text.Resources;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The weight of each signal, as the trainer in the benchmarks fitted it. */
public final class Weights {
  /**
   * What there is to rank with. Each has its own column of weights, and less than the one before.
   */
  public enum Basis {
    /** Vectors of passages and of tokens. */
    TOKENS,
    /** Vectors of passages only. */
    PASSAGES,
    /** No vectors. */
    KEYWORDS
  }

  private static final double[][] TABLE = load();

  private Weights() {}

  static double of(Basis basis, Signal signal) {
    return TABLE[basis.ordinal()][signal.ordinal()];
  }

  private static double[][] load() {
    Map<String, Signal> signals =
        Arrays.stream(Signal.values())
            .collect(Collectors.toMap(Signal::label, Function.identity()));
    double[][] table = new double[Basis.values().length][signals.size()];
    List<String> lines = Resources.lines(Weights.class, "weights.tsv");
    for (String line : lines.subList(1, lines.size())) {
      String[] cells = line.split("\t", -1);
      Signal signal = requireNonNull(signals.get(cells[0]), cells[0]);
      for (int basis = 0; basis < table.length; basis++) {
        table[basis][signal.ordinal()] = Double.parseDouble(cells[basis + 1]);
      }
    }
    return table;
  }
}
