package dev.engram4j.internal.recall;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Memories with their postings and vectors, numbered in the order of their serials. That number is
 * called the doc, as in Lucene. A removed memory leaves a gap.
 *
 * @param <T> what is kept of each memory
 */
abstract class DocTable<T> {
  /** Stands for no doc, and for no thread. */
  static final int NONE = -1;

  final Postings postings = new Postings();
  final Sketches sketches = new Sketches();
  private final List<@Nullable T> items = new ArrayList<>();
  private long[] serials = new long[0];
  private @Nullable Vectors[] vectors = new Vectors[0];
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
    }
    serials[doc] = serial;
    items.add(item);
    live++;
    return doc;
  }

  /**
   * Gives a doc its vectors, unless it has some, or they have no passage or other dimensions than
   * the rest.
   */
  void attach(int doc, Vectors given) {
    if (vectors[doc] == null && sketches.accepts(given)) {
      vectors[doc] = given;
      vectorBytes += given.weight();
      for (int passage = 0; passage < given.passages(); passage++) {
        sketches.add(doc, given, passage);
      }
    }
  }

  void remove(int doc) {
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

  @Nullable Vectors vectors(int doc) {
    return vectors[doc];
  }

  /** Estimates the heap in bytes, given what all columns together take for one doc. */
  long weight(int docBytes) {
    return (long) serials.length * docBytes + vectorBytes + sketches.weight() + postings.weight();
  }
}
