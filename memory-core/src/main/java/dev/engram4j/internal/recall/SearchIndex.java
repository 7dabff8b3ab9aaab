package dev.engram4j.internal.recall;

import dev.engram4j.internal.journal.Episode;
import dev.engram4j.internal.journal.Serials;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One owner's keyword postings and vectors. The caller lets either one thread change it or many
 * threads search it.
 */
public final class SearchIndex {
  private static final int EMPTY_BYTES = 768;

  private final Map<Long, IndexedFact> facts = new HashMap<>();
  private EpisodeTable episodes = new EpisodeTable();
  private long factBytes;

  /**
   * Adds an episode, findable by keyword at once. Serials ascend from call to call; places may not.
   */
  public void add(Episode episode) {
    episodes.add(episode);
  }

  /** Adds the sentence of a fact, under {@link dev.engram4j.internal.facts.Fact#serial}. */
  public void addFact(long serial, String text) {
    if (fact(serial) == null) {
      replaceFact(serial, IndexedFact.of(text));
    }
  }

  /** Gives an episode or fact its vectors. An unknown serial, or a second call, changes nothing. */
  public void attach(long serial, Vectors vectors) {
    int slot = episodes.slotOf(serial);
    IndexedFact fact = fact(serial);
    if (slot != Threads.NONE) {
      episodes.attach(slot, vectors);
    } else if (fact != null) {
      replaceFact(serial, fact.with(vectors));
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
      replaceFact(serial, null);
    }
    if (episodes.live() < episodes.slots() * 0.75) {
      episodes = episodes.compacted();
    }
  }

  /** Estimates the heap in bytes, without the episodes themselves, in constant time. */
  public long weight() {
    return EMPTY_BYTES + episodes.weight() + factBytes;
  }

  EpisodeTable episodes() {
    return episodes;
  }

  @Nullable IndexedFact fact(long serial) {
    return facts.get(Serials.scatter(serial));
  }

  private void replaceFact(long serial, @Nullable IndexedFact fact) {
    long key = Serials.scatter(serial);
    IndexedFact old = fact == null ? facts.remove(key) : facts.put(key, fact);
    factBytes += (fact == null ? 0 : fact.weight()) - (old == null ? 0 : old.weight());
  }
}
