package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import dev.engram4j.Scorer;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/**
 * A memory that passed the floor, with all that is needed of it once the index is unlocked.
 *
 * @param signals explains the relevance; few are ever asked to
 * @param line how the block would show it
 * @param around the lines of its surrounding turns, in order
 */
record Found(
    double relevance,
    Supplier<Map<String, Double>> signals,
    Map<String, Double> boosts,
    Line line,
    List<Line> around)
    implements Scorer.Candidate {

  @Override
  public MemoryItem memory() {
    return line.memory();
  }

  @Override
  public double boost() {
    double product = 1;
    for (double factor : boosts.values()) {
      product *= factor;
    }
    return product;
  }
}
