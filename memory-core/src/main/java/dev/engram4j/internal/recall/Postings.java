package dev.engram4j.internal.recall;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * For each term, the docs that hold it and how often: an open-addressed table of primitive lists. A
 * list's first element is its length; each other is a doc and a count in one {@code int}.
 */
final class Postings {
  private static final int COUNT_BITS = 6;
  private static final int MOST_COUNT = (1 << COUNT_BITS) - 1;
  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int[] EMPTY = {0};

  /**
   * Postings as they are stored: each term's list after the other.
   *
   * @param steps each posting, less the one before it in its list
   */
  @SuppressWarnings("ArrayRecordComponent") // Compared by identity, and never changed.
  record Packed(int docs, long[] terms, int[] lengths, int[] steps) {
    private int[] noDocs() {
      int[] none = new int[docs];
      Arrays.fill(none, DocTable.NONE);
      return none;
    }
  }

  /** For each doc of some packed postings, the doc here that is to get its terms. */
  private final Map<Packed, int[]> unsettled = new HashMap<>();

  private long[] terms = new long[16];
  private int[][] lists = new int[16][];
  private int size;
  private long listBytes;

  static int doc(int posting) {
    return posting >>> COUNT_BITS;
  }

  static int count(int posting) {
    return posting & MOST_COUNT;
  }

  private static int posting(int doc, int count) {
    return (doc << COUNT_BITS) | count;
  }

  /** Counts one occurrence of a term. All of a doc's must come before any other doc's. */
  void add(long term, int doc) {
    int[] list = withRoom(term, 1);
    int length = list[0];
    if (length > 0 && doc(list[length]) == doc) {
      list[length] += count(list[length]) < MOST_COUNT ? 1 : 0;
    } else {
      list[++list[0]] = posting(doc, 1);
    }
  }

  /** Has a doc get the terms of one in some packed postings, once these are {@link #settle}d. */
  void add(Packed packed, int theirs, int doc) {
    unsettled.computeIfAbsent(packed, Packed::noDocs)[theirs] = doc;
  }

  /**
   * Takes the packed postings a term at a time, which is many times quicker than a doc at a time.
   */
  void settle() {
    unsettled.forEach(this::addAll);
    unsettled.clear();
  }

  private void addAll(Packed packed, int[] docs) {
    int from = 0;
    for (int t = 0; t < packed.terms.length; t++) {
      int[] list = withRoom(packed.terms[t], packed.lengths[t]);
      int length = list[0];
      int posting = 0;
      for (int end = from + packed.lengths[t]; from < end; from++) {
        posting += packed.steps[from];
        int doc = docs[doc(posting)];
        if (doc != DocTable.NONE) {
          list[++length] = posting(doc, count(posting));
        }
      }
      list[0] = length;
    }
  }

  /** Returns these in the form that is stored, given how many docs there are. */
  Packed pack(int docs) {
    long[] held = Arrays.stream(terms).filter(term -> term != 0).toArray();
    IntStream.Builder steps = IntStream.builder();
    for (long term : held) {
      int[] list = of(term);
      for (int i = 1; i <= list[0]; i++) {
        steps.add(list[i] - (i == 1 ? 0 : list[i - 1]));
      }
    }
    int[] lengths = Arrays.stream(held).mapToInt(term -> of(term)[0]).toArray();
    return new Packed(docs, held, lengths, steps.build().toArray());
  }

  /** Returns a term's list with room for so many more postings. */
  private int[] withRoom(long term, int more) {
    int at = find(term);
    int[] list = lists[at];
    if (terms[at] == 0) {
      list = new int[1 + more];
      terms[at] = term;
      lists[at] = list;
      listBytes += ARRAY_HEADER_BYTES + (long) Integer.BYTES * list.length;
      if (++size > terms.length / 4 * 3) {
        grow();
      }
    } else if (list[0] + more >= list.length) {
      int added = Math.max(more + 1, list[0] / 2);
      list = Arrays.copyOf(list, list.length + added);
      lists[at] = list;
      listBytes += (long) Integer.BYTES * added;
    }
    return list;
  }

  /** Returns a term's list, which the caller must not change. */
  int[] of(long term) {
    int at = find(term);
    return terms[at] == 0 ? EMPTY : lists[at];
  }

  long weight() {
    return listBytes + (long) terms.length * (Long.BYTES + Integer.BYTES);
  }

  private int find(long term) {
    int mask = terms.length - 1;
    int at = (int) ((term * 0x9e3779b97f4a7c15L) >>> 32) & mask;
    while (terms[at] != 0 && terms[at] != term) {
      at = (at + 1) & mask;
    }
    return at;
  }

  private void grow() {
    long[] oldTerms = terms;
    int[][] oldLists = lists;
    terms = new long[oldTerms.length * 2];
    lists = new int[oldTerms.length * 2][];
    for (int i = 0; i < oldTerms.length; i++) {
      if (oldTerms[i] != 0) {
        int at = find(oldTerms[i]);
        terms[at] = oldTerms[i];
        lists[at] = oldLists[i];
      }
    }
  }
}
