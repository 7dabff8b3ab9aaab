package dev.engram4j.internal.recall;

import java.util.Arrays;
import java.util.function.IntPredicate;

/** Keeps the highest few of many scored numbers. Of two with one score, the higher number stays. */
final class TopK {
  /** Room for those that fail a test, as the episodes in the window do. */
  private static final int SPARE = 30;

  /** Sorted, worst first. An entry is a score above a number, so that longs order them. */
  private final long[] entries;

  private int size;
  private float bar = Float.NEGATIVE_INFINITY;

  /** Takes a capacity of at least one. */
  TopK(int capacity) {
    entries = new long[capacity];
  }

  /**
   * Returns the indexes of the highest scores that pass a test, best first. The test may be slow,
   * and should mostly pass: it comes last, unless that leaves too few.
   */
  static int[] among(float[] scores, int count, IntPredicate eligible) {
    int[] leading = scan(scores, count + SPARE, index -> true);
    int[] passed = Arrays.stream(leading).filter(eligible).limit(count).toArray();
    return passed.length == count || leading.length < count + SPARE
        ? passed
        : scan(scores, count, eligible);
  }

  private static int[] scan(float[] scores, int count, IntPredicate eligible) {
    TopK best = new TopK(count);
    for (int index = scores.length - 1; index >= 0; index--) {
      if (scores[index] > best.bar && eligible.test(index)) {
        best.offer(index, scores[index]);
      }
    }
    return best.numbers();
  }

  /** Returns the score below which an offer is in vain. */
  float bar() {
    return bar;
  }

  /** Offers a number that is not negative. */
  void offer(int number, float score) {
    long entry = (long) flipIfNegative(Float.floatToIntBits(score)) << Integer.SIZE | number;
    int found = Arrays.binarySearch(entries, 0, size, entry);
    int worse = found < 0 ? -found - 1 : found;
    if (size < entries.length) {
      System.arraycopy(entries, worse, entries, worse + 1, size++ - worse);
      entries[worse] = entry;
    } else if (worse > 0) {
      System.arraycopy(entries, 1, entries, 0, worse - 1);
      entries[worse - 1] = entry;
    }
    if (size == entries.length) {
      bar = Float.intBitsToFloat(flipIfNegative((int) (entries[0] >> Integer.SIZE)));
    }
  }

  /** Returns the numbers that were kept, best first. */
  int[] numbers() {
    int[] numbers = new int[size];
    Arrays.setAll(numbers, rank -> (int) entries[size - 1 - rank]);
    return numbers;
  }

  /** Makes the bits of floats sort as the floats do, and back. */
  private static int flipIfNegative(int bits) {
    return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
  }
}
