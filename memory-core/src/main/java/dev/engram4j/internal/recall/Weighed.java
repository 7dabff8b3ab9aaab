package dev.engram4j.internal.recall;

import java.util.Comparator;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A candidate and its relevance.
 *
 * @param log the logarithm of its relevance
 * @param signals explains the relevance; it is worked out on demand, since few callers ask
 */
record Weighed(BlockCandidate candidate, double log, Supplier<Map<String, Double>> signals) {
  static final Comparator<Weighed> BEST_FIRST = Comparator.comparingDouble(Weighed::log).reversed();

  /** Returns a candidate that a rule has chosen, so that one signal says it all. */
  static Weighed by(String signal, double log, BlockCandidate candidate) {
    return new Weighed(candidate, log, () -> Map.of(signal, log));
  }

  int doc() {
    return candidate.doc();
  }
}
