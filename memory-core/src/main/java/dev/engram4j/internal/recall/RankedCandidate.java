package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import dev.engram4j.Scorer;
import dev.engram4j.internal.text.Range;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A fact, episode or statement that may be shown, with all that is needed of it once the index is
 * unlocked.
 *
 * @param signals explains the relevance; it is worked out on demand, since few callers ask
 * @param line how the block would show it
 * @param range the part of the memory's text that was found: for a statement, its sentence
 * @param isSentAnyway whether the model gets it with the window
 * @param around the lines of its surrounding turns, in order
 * @param later the statements that are the later word on it
 */
record RankedCandidate(
    double relevance,
    Supplier<Map<String, Double>> signals,
    Map<String, Double> boosts,
    BlockEntry line,
    Range range,
    boolean isSentAnyway,
    List<BlockEntry> around,
    List<RankedCandidate> later)
    implements Scorer.Candidate {

  /** Returns a candidate that is shown whole, and without surrounding turns. */
  static RankedCandidate whole(
      MemoryItem memory,
      double relevance,
      Map<String, Double> signals,
      Map<String, Double> boosts,
      List<RankedCandidate> later) {
    BlockEntry line = new BlockEntry(memory, null, 0, null, List.of());
    Range all = new Range(0, memory.text().length());
    return new RankedCandidate(
        relevance, () -> signals, boosts, line, all, false, List.of(), later);
  }

  @Override
  public MemoryItem memory() {
    return line.memory();
  }

  @Override
  public double boost() {
    return boosts.values().stream().reduce(1.0, (product, factor) -> product * factor);
  }

  RankedCandidate times(double factor) {
    return new RankedCandidate(
        relevance * factor, signals, boosts, line, range, isSentAnyway, around, later);
  }

  String quotation() {
    return range.of(memory().text());
  }
}
