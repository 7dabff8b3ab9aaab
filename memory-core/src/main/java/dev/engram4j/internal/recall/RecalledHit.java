package dev.engram4j.internal.recall;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Hit;
import dev.engram4j.MemoryItem;
import java.util.List;
import java.util.Map;

/**
 * A candidate that the scorer kept, and as much of it as the block shows.
 *
 * @param later those of the later words on it that the scorer kept
 */
record RecalledHit(
    RankedCandidate found,
    double score,
    List<RecalledHit> later,
    String passage,
    List<EpisodicEntry> surrounding)
    implements Hit {
  RecalledHit shownAs(String part, List<EpisodicEntry> turns) {
    return new RecalledHit(found, score, later, part, List.copyOf(turns));
  }

  /** Returns it with another score. Its relevance and its later words move by the same factor. */
  RecalledHit rerankedTo(double newScore) {
    if (newScore == score) {
      return this;
    }
    double factor = newScore / score;
    List<RecalledHit> words =
        later.stream().map(word -> word.rerankedTo(factor * word.score)).toList();
    return new RecalledHit(found.times("reranker", factor), newScore, words, passage, surrounding);
  }

  @Override
  public MemoryItem memory() {
    return found.memory();
  }

  @Override
  public Part part() {
    return found.part();
  }

  @Override
  public String reason() {
    return found.reason();
  }

  @Override
  public double relevance() {
    return found.relevance();
  }

  @Override
  public Map<String, Double> boosts() {
    return found.boosts();
  }

  @Override
  public double boost() {
    return found.boost();
  }

  @Override
  public Map<String, Double> signals() {
    return found.signals().get();
  }

  @Override
  public boolean isOutdated() {
    return found.line().outdated();
  }

  @Override
  public String toString() {
    return "Hit[memory=" + memory() + ", score=" + score() + "]";
  }
}
