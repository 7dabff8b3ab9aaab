package dev.engram4j.internal.recall;

import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import dev.engram4j.Scorer;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A {@link BlockCandidate} that may be shown, with all that is needed of it once the index is
 * unlocked.
 *
 * @param isEpisode whether it was found as a whole episode, rather than as a statement or a fact
 * @param signals explains the relevance; it is worked out on demand, since few callers ask
 * @param line how the block would show it, which for a fact may be as the user's sentence
 * @param isSentAnyway whether the model gets that line with the window
 * @param around the lines of its surrounding turns, in order
 * @param later the later words on it
 */
record RankedCandidate(
    MemoryItem memory,
    boolean isEpisode,
    Hit.Part part,
    String reason,
    double relevance,
    Supplier<Map<String, Double>> signals,
    Map<String, Double> boosts,
    BlockEntry line,
    boolean isSentAnyway,
    List<BlockEntry> around,
    List<RankedCandidate> later)
    implements Scorer.Candidate {

  @Override
  public double boost() {
    return boosts.values().stream().reduce(1.0, (product, factor) -> product * factor);
  }

  /** Returns it, and the later words on it, with one more signal that multiplies the relevance. */
  RankedCandidate times(String signal, double factor) {
    Supplier<Map<String, Double>> withSignal =
        () -> {
          Map<String, Double> all = new LinkedHashMap<>(signals.get());
          all.put(signal, Math.log(factor));
          return Collections.unmodifiableMap(all);
        };
    return new RankedCandidate(
        memory,
        isEpisode,
        part,
        reason,
        relevance * factor,
        withSignal,
        boosts,
        line,
        isSentAnyway,
        around,
        later.stream().map(word -> word.times(signal, factor)).toList());
  }
}
