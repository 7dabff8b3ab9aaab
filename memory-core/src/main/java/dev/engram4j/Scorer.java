package dev.engram4j;

import java.util.Map;

/**
 * Scores each memory that is relevant to a query. That decides their order, unless a {@link
 * dev.engram4j.spi.Reranker} then changes it.
 *
 * <pre>{@code
 * Scorer decisionsFirst = c ->
 *     Scorer.DEFAULT.score(c)
 *         * (c.memory() instanceof EpisodicEntry e && e.kind().equals(EpisodeKind.DECISION) ? 3 : 1);
 * }</pre>
 *
 * <p>A scorer runs on many threads during recall. It should be quick, and must not call the memory.
 */
@FunctionalInterface
public interface Scorer {
  /** Relevance times boosts. */
  Scorer DEFAULT = candidate -> candidate.relevance() * candidate.boost();

  /** Returns the score, higher being better. Anything but a positive number drops the memory. */
  double score(Candidate candidate);

  /** A memory that passed the relevance floor. Only the library implements this interface. */
  interface Candidate {
    /** Returns the episode or fact; for a statement, the episode that it is from. */
    MemoryItem memory();

    /** Returns how well it matches: a positive number, comparable within one recall. */
    double relevance();

    /** Returns the bounded factors, such as recency and importance, by name. */
    Map<String, Double> boosts();

    /** Returns the product of the boosts. */
    double boost();
  }
}
