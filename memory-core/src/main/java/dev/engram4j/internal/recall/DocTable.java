package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Memories with their postings and vectors, numbered in the order of their serials. That number is
 * called the doc, as in Lucene. A removed memory leaves a gap.
 *
 * <p>A doc that came from a {@link Card} is <em>dormant</em>: scans find it, but its vectors are
 * still in the store. A search that asks for them gets none, and the doc is noted as missed.
 *
 * @param <T> what is kept of each memory
 */
abstract class DocTable<T> {
  /** Stands for no doc, and for no thread. */
  static final int NONE = -1;

  private static final int CARD_BYTES = 500;

  final Postings postings = new Postings();
  final Sketches sketches = new Sketches();
  private final List<@Nullable T> items = new ArrayList<>();
  private long[] serials = new long[0];
  private @Nullable Vectors[] vectors = new Vectors[0];
  private @Nullable Card[] dormant = new Card[0];
  private boolean[] isSketched = new boolean[0];

  /** Searches run side by side. */
  private final Set<Long> missed = ConcurrentHashMap.newKeySet();

  private int dormantDocs;
  private long vectorBytes;
  private int live;

  static int grown(int capacity) {
    return capacity + capacity / 2 + 4;
  }

  /** Adds a memory under the next doc, and returns that. */
  int append(long serial, T item) {
    int doc = docs();
    if (doc == serials.length) {
      serials = Arrays.copyOf(serials, grown(doc));
      vectors = Arrays.copyOf(vectors, serials.length);
      dormant = Arrays.copyOf(dormant, serials.length);
      isSketched = Arrays.copyOf(isSketched, serials.length);
    }
    serials[doc] = serial;
    items.add(item);
    live++;
    return doc;
  }

  /** Gives the newest doc the sketch of its card and, once they are settled, its postings. */
  void take(int doc, Card card) {
    postings.add(card.postings(), card.doc(), doc);
    sketches.add(doc, card.sketch());
    if (!card.sketch().isEmpty()) {
      isSketched[doc] = true;
      dormant[doc] = card;
      dormantDocs++;
      vectorBytes += weigh(card);
    }
  }

  /** Ends a doc's dormancy, whether or not its vectors were to be had. */
  void wake(int doc) {
    Card card = dormant[doc];
    if (card != null) {
      dormant[doc] = null;
      dormantDocs--;
      vectorBytes -= weigh(card);
      missed.remove(serials[doc]);
    }
  }

  /**
   * Gives a doc its vectors, unless it has some, or they have no passage or other dimensions than
   * the rest.
   */
  void attach(int doc, Vectors given) {
    if (vectors[doc] == null && sketches.accepts(given)) {
      vectors[doc] = given;
      vectorBytes += given.weight();
      for (int passage = 0; !isSketched[doc] && passage < given.passages(); passage++) {
        sketches.add(doc, given, passage);
      }
      isSketched[doc] = true;
    }
  }

  void remove(int doc) {
    wake(doc);
    isSketched[doc] = false;
    Vectors removed = vectors[doc];
    vectorBytes -= removed == null ? 0 : removed.weight();
    vectors[doc] = null;
    items.set(doc, null);
    live--;
  }

  /** Returns the doc of a memory, or {@link #NONE}. */
  int docOf(long serial) {
    int doc = Arrays.binarySearch(serials, 0, docs(), serial);
    return doc >= 0 && isLive(doc) ? doc : NONE;
  }

  int docs() {
    return items.size();
  }

  int live() {
    return live;
  }

  boolean isLive(int doc) {
    return items.get(doc) != null;
  }

  T item(int doc) {
    return requireNonNull(items.get(doc));
  }

  long serial(int doc) {
    return serials[doc];
  }

  /** Returns a doc's vectors for a search, which misses them if it is dormant. */
  @Nullable Vectors vectors(int doc) {
    if (vectors[doc] == null) {
      need(doc);
    }
    return vectors[doc];
  }

  /** Returns a doc's vectors if they are here, and misses nothing. */
  @Nullable Vectors vectorsAtHand(int doc) {
    return vectors[doc];
  }

  /** Notes a doc as missed, if it is dormant. */
  void need(int doc) {
    if (dormant[doc] != null) {
      missed.add(serials[doc]);
    }
  }

  /** Returns whether scans can estimate a doc's cosine. */
  boolean isSketched(int doc) {
    return isSketched[doc];
  }

  @Nullable Card cardIfDormant(int doc) {
    return dormant[doc];
  }

  Set<Long> missed() {
    return missed;
  }

  /** Returns the serials of the dormant docs, newest first. */
  LongStream dormant() {
    return IntStream.iterate(docs() - 1, doc -> doc >= 0 && dormantDocs > 0, doc -> doc - 1)
        .filter(doc -> dormant[doc] != null)
        .mapToLong(this::serial);
  }

  boolean hasDormant() {
    return dormantDocs > 0;
  }

  /** Estimates the heap in bytes, given what all columns together take for one doc. */
  long weight(int docBytes) {
    return (long) serials.length * docBytes + vectorBytes + sketches.weight() + postings.weight();
  }

  private static long weigh(Card card) {
    return CARD_BYTES + (long) Long.BYTES * card.sketch().signs().length;
  }
}
