package dev.engram4j.internal.recall;

import dev.engram4j.internal.journal.Episode;
import java.util.Collection;

/**
 * One owner's keyword postings and vectors; not built yet. The caller lets either one thread change
 * it or many threads search it.
 */
public final class SearchIndex {
  /**
   * Adds an episode, findable by keyword at once. Serials ascend from call to call; places may not.
   */
  public void add(Episode episode) {}

  /** Adds the sentence of a fact, under {@link dev.engram4j.internal.facts.Fact#serial}. */
  public void addFact(long serial, String text) {}

  /** Gives an episode or fact its vectors. An unknown serial, or a second call, changes nothing. */
  public void attach(long serial, Vectors vectors) {}

  /**
   * Removes episodes and facts, and frees their memory before long. Unknown serials are ignored.
   */
  public void remove(Collection<Long> serials) {}

  /** Estimates the heap in bytes, without the episodes themselves, in constant time. */
  public long weight() {
    return 0;
  }
}
