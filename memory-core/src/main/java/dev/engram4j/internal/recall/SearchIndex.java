package dev.engram4j.internal.recall;

import dev.engram4j.internal.journal.Episode;
import java.util.Collection;

/**
 * One owner's keyword postings and vectors. The caller lets either one thread change it or many
 * threads search it.
 */
public final class SearchIndex {
  private static final int EMPTY_BYTES = 1_024;

  /** A table with fewer of its slots in use is rebuilt. */
  private static final double SPARSE = 0.75;

  private FactTable facts = new FactTable();
  private EpisodeTable episodes = new EpisodeTable();

  /**
   * Adds an episode, findable by keyword at once. Serials ascend from call to call; places may not.
   */
  public void add(Episode episode) {
    episodes.add(episode);
  }

  /**
   * Adds the sentence of a fact, under {@link dev.engram4j.internal.facts.Fact#serial}. Serials
   * ascend from call to call.
   */
  public void addFact(long serial, String text) {
    facts.add(serial, text);
  }

  /** Gives an episode or fact its vectors. An unknown serial, or a second call, changes nothing. */
  public void attach(long serial, Vectors vectors) {
    int episode = episodes.slotOf(serial);
    if (episode != Threads.NONE) {
      episodes.attach(episode, vectors);
    }
    int fact = facts.slotOf(serial);
    if (fact != FactTable.NONE) {
      facts.attach(fact, vectors);
    }
  }

  /**
   * Removes episodes and facts, and frees their memory before long. Unknown serials are ignored.
   */
  public void remove(Collection<Long> serials) {
    for (long serial : serials) {
      int episode = episodes.slotOf(serial);
      if (episode != Threads.NONE) {
        episodes.remove(episode);
      }
      int fact = facts.slotOf(serial);
      if (fact != FactTable.NONE) {
        facts.remove(fact);
      }
    }
    if (episodes.live() < episodes.slots() * SPARSE) {
      episodes = episodes.compacted();
    }
    if (facts.live() < facts.slots() * SPARSE) {
      facts = facts.compacted();
    }
  }

  /** Estimates the heap in bytes, without the episodes themselves, in constant time. */
  public long weight() {
    return EMPTY_BYTES + episodes.weight() + facts.weight();
  }

  EpisodeTable episodes() {
    return episodes;
  }

  FactTable facts() {
    return facts;
  }
}
