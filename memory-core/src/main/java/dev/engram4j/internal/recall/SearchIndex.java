package dev.engram4j.internal.recall;

import dev.engram4j.internal.journal.Episode;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/**
 * One owner's keyword postings and vectors. The caller lets either one thread change it or many
 * threads search it.
 */
public final class SearchIndex {
  private static final int EMPTY_BYTES = 768;

  private final FactTable facts = new FactTable();
  private EpisodeTable episodes = new EpisodeTable();

  /**
   * Adds an episode, findable by keyword at once. Serials ascend from call to call; places may not.
   */
  public void add(Episode episode) {
    episodes.add(episode);
  }

  /** Adds the sentence of a fact, under {@link dev.engram4j.internal.facts.Fact#serial}. */
  public void addFact(long serial, String text) {
    if (fact(serial) == null) {
      facts.set(serial, IndexedFact.of(text));
    }
  }

  /** Gives an episode or fact its vectors. An unknown serial, or a second call, changes nothing. */
  public void attach(long serial, Vectors vectors) {
    int slot = episodes.slotOf(serial);
    IndexedFact fact = fact(serial);
    if (slot != Threads.NONE) {
      episodes.attach(slot, vectors);
    } else if (fact != null) {
      facts.set(serial, fact.with(vectors));
    }
  }

  /**
   * Removes episodes and facts, and frees their memory before long. Unknown serials are ignored.
   */
  public void remove(Collection<Long> serials) {
    for (long serial : serials) {
      int slot = episodes.slotOf(serial);
      if (slot != Threads.NONE) {
        episodes.remove(slot);
      }
      facts.set(serial, null);
    }
    if (episodes.live() < episodes.slots() * 0.75) {
      episodes = episodes.compacted();
    }
  }

  /** Estimates the heap in bytes, without the episodes themselves, in constant time. */
  public long weight() {
    return EMPTY_BYTES + episodes.weight() + facts.weight();
  }

  EpisodeTable episodes() {
    return episodes;
  }

  @Nullable IndexedFact fact(long serial) {
    return facts.get(serial);
  }
}
