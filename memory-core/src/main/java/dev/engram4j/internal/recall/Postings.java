package dev.engram4j.internal.recall;

import java.util.Arrays;

/**
 * For each term, the docs that hold it and how often: an open-addressed table of primitive lists. A
 * list's first element is its length; each other is a doc and a count in one {@code int}.
 */
final class Postings {
  private static final int COUNT_BITS = 6;
  private static final int MOST_COUNT = (1 << COUNT_BITS) - 1;
  private static final int ARRAY_HEADER_BYTES = 16;
  private static final int[] EMPTY = {0};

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

  /** Counts one occurrence of a term. Calls must come in order of doc. */
  void add(long term, int doc) {
    int at = find(term);
    if (terms[at] == 0) {
      terms[at] = term;
      lists[at] = new int[] {1, (doc << COUNT_BITS) | 1};
      listBytes += ARRAY_HEADER_BYTES + 2 * Integer.BYTES;
      if (++size > terms.length / 4 * 3) {
        grow();
      }
      return;
    }
    int[] list = lists[at];
    int length = list[0];
    if (doc(list[length]) == doc) {
      list[length] += count(list[length]) < MOST_COUNT ? 1 : 0;
      return;
    }
    if (length + 1 == list.length) {
      int more = Math.max(2, length / 2);
      list = Arrays.copyOf(list, list.length + more);
      lists[at] = list;
      listBytes += (long) more * Integer.BYTES;
    }
    list[0] = length + 1;
    list[length + 1] = (doc << COUNT_BITS) | 1;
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
