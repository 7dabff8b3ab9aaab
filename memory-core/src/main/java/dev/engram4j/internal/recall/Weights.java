package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.Resources;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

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

  private static final Map<Basis, Map<Signal, Double>> TABLE = load();

  private Weights() {}

  static double of(Basis basis, Signal signal) {
    return requireNonNull(TABLE.get(basis)).getOrDefault(signal, 0.0);
  }

  private static Map<Basis, Map<Signal, Double>> load() {
    Map<Basis, Map<Signal, Double>> table = new EnumMap<>(Basis.class);
    List<String> lines = Resources.lines(Weights.class, "weights.tsv");
    for (String line : lines.subList(1, lines.size())) {
      Iterator<String> cells = List.of(line.split("\t", -1)).iterator();
      Signal signal = Signal.valueOf(cells.next().toUpperCase(Locale.ROOT).replace(' ', '_'));
      for (Basis basis : Basis.values()) {
        table
            .computeIfAbsent(basis, b -> new EnumMap<>(Signal.class))
            .put(signal, Double.valueOf(cells.next()));
      }
    }
    return table;
  }
}
