package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Notes;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One owner's keyword postings and vectors. The caller lets either one thread change it or many
 * threads search it.
 */
public final class SearchIndex {
  private static final int EMPTY_BYTES = 1_024;

  /** A table is rebuilt once less than this share of its docs is in use. */
  private static final double SPARSE = 0.75;

  private final float[] offset;
  private FactTable facts = new FactTable();
  private EpisodeTable episodes;

  /** Makes an empty index for the vectors of one embedder. */
  public SearchIndex(Calibration calibration) {
    offset = calibration.offset();
    episodes = new EpisodeTable(calibration);
  }

  /**
   * Adds an episode, findable by keyword at once. Serials ascend from call to call; places may not.
   *
   * @return whether its statements need {@linkplain #attachSentences vectors of their own}
   */
  public boolean add(Episode episode) {
    return episodes.add(episode);
  }

  /**
   * Adds the sentence of a fact, under {@link dev.engram4j.internal.facts.Fact#serial}. Serials
   * ascend from call to call.
   */
  public void addFact(long serial, String text) {
    facts.add(serial, text, null);
  }

  /**
   * Like {@link #add}, but by its card. Returns false, and adds nothing, if it has none. A {@link
   * #settle} must follow.
   */
  public boolean add(Episode episode, Cards cards) {
    Card card = cards.of(episode.serial());
    if (card != null) {
      episodes.add(episode, card);
    }
    return card != null;
  }

  /** Like {@link #addFact}, but by its card. Returns false, and adds nothing, if it has none. */
  public boolean addFact(long serial, String text, Cards cards) {
    Card card = cards.of(serial);
    if (card != null) {
      facts.add(serial, text, card);
    }
    return card != null;
  }

  /** Makes the memories that came by their cards findable by keyword. */
  public void settle() {
    episodes.postings.settle();
    facts.postings.settle();
  }

  /** Returns whether any memory came by its card, and has not been woken since. */
  public boolean hasDormant() {
    return episodes.hasDormant() || facts.hasDormant();
  }

  /** Returns the serials of some dormant memories: facts, and then the newest episodes. */
  public List<Long> dormant(int limit) {
    return LongStream.concat(facts.dormant(), episodes.dormant()).limit(limit).boxed().toList();
  }

  /**
   * Returns the serials of the dormant memories whose vectors a search has asked for. It is exact
   * only once they are woken. Those that may bear on the standing part come first.
   */
  public List<Long> missed() {
    Stream<Long> ofEpisodes =
        episodes.missed().stream().sorted(Comparator.comparing(serial -> !mayInstruct(serial)));
    return Stream.concat(facts.missed().stream(), ofEpisodes).toList();
  }

  /** Returns whether a search has missed the vectors of what may be an instruction. */
  public boolean hasMissedInstructions() {
    return episodes.missed().stream().anyMatch(this::mayInstruct);
  }

  private boolean mayInstruct(long serial) {
    return episodes.statements.mayInstruct(episodes.docOf(serial));
  }

  /** Ends a memory's dormancy, and returns whether it was dormant. Its vectors must follow. */
  public boolean wake(long serial) {
    for (DocTable<?> table : List.of(episodes, facts)) {
      int doc = table.docOf(serial);
      if (doc != NONE && table.cardIfDormant(doc) != null) {
        table.wake(doc);
        return true;
      }
    }
    return false;
  }

  /**
   * Adds the notes on an episode, unless that is not here.
   *
   * @return whether they need {@linkplain #attachSentences vectors}
   */
  public boolean addNotes(Episode episode, Notes notes) {
    int doc = episodes.docOf(episode.serial());
    if (doc != NONE) {
      episodes.addNotes(doc, notes);
    }
    return doc != NONE && !notes.notes().isEmpty();
  }

  /** Gives an episode or fact its vectors. An unknown serial, or a second call, changes nothing. */
  public void attach(long serial, Vectors vectors) {
    for (DocTable<?> table : List.of(episodes, facts)) {
      int doc = table.docOf(serial);
      if (doc != NONE) {
        table.attach(doc, vectors.less(offset));
      }
    }
  }

  /** Gives an episode's statements, or notes, their vectors. An unknown serial changes nothing. */
  public void attachSentences(long serial, Vectors vectors) {
    int doc = episodes.docOf(serial);
    if (doc != NONE) {
      episodes.statements.attachOwn(doc, vectors.less(offset));
    } else {
      episodes.statements.attachNotes(serial, vectors.less(offset));
    }
  }

  /**
   * Removes episodes, facts and notes, and frees their memory before long. Unknown serials are
   * ignored.
   */
  public void remove(Collection<Long> serials) {
    for (DocTable<?> table : List.of(episodes, facts)) {
      serials.stream().mapToInt(table::docOf).filter(doc -> doc != NONE).forEach(table::remove);
    }
    // A message that has lost its notes is read by the rules again.
    boolean isUnread = false;
    for (long serial : serials) {
      int doc = episodes.statements.notes.remove(serial);
      isUnread |= doc != NONE && episodes.isLive(doc);
    }
    if (isUnread || episodes.live() < episodes.docs() * SPARSE) {
      episodes = episodes.compacted();
    }
    if (facts.live() < facts.docs() * SPARSE) {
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
