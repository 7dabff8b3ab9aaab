package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import java.util.List;
import java.util.Map;

/** A memory that made it into the block. */
record RecalledHit(Scored scored, String passage, List<EpisodicEntry> surrounding) implements Hit {
  @Override
  public MemoryItem memory() {
    return scored.found().memory();
  }

  @Override
  public double relevance() {
    return scored.found().relevance();
  }

  @Override
  public Map<String, Double> boosts() {
    return scored.found().boosts();
  }

  @Override
  public double boost() {
    return scored.found().boost();
  }

  @Override
  public double score() {
    return scored.score();
  }

  @Override
  public Map<String, Double> signals() {
    return scored.found().signals().get();
  }

  @Override
  public boolean isOutdated() {
    return scored.found().line().outdated();
  }

  @Override
  public String toString() {
    return "Hit[memory=" + memory() + ", score=" + score() + "]";
  }
}
