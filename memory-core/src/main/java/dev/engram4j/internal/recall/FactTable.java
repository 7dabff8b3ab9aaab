package dev.engram4j.internal.recall;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Indexed facts by serial. Every recall looks up every current fact, and a hash map's scattered
 * nodes made that a tenth of its time.
 */
final class FactTable {
  private long[] serials = new long[0];
  private @Nullable IndexedFact[] facts = new IndexedFact[0];
  private int size;
  private long weight;

  @Nullable IndexedFact get(long serial) {
    int at = Arrays.binarySearch(serials, 0, size, serial);
    return at < 0 ? null : facts[at];
  }

  /** Sets a serial's fact, or with null removes it. */
  void set(long serial, @Nullable IndexedFact fact) {
    int at = Arrays.binarySearch(serials, 0, size, serial);
    if (at < 0 && fact == null) {
      return;
    }
    at = at < 0 ? insert(-at - 1, serial) : at;
    weight += weigh(fact) - weigh(facts[at]);
    facts[at] = fact;
  }

  long weight() {
    return weight;
  }

  private int insert(int at, long serial) {
    if (size == serials.length) {
      serials = Arrays.copyOf(serials, size + size / 2 + 4);
      facts = Arrays.copyOf(facts, serials.length);
    }
    System.arraycopy(serials, at, serials, at + 1, size - at);
    System.arraycopy(facts, at, facts, at + 1, size - at);
    size++;
    serials[at] = serial;
    facts[at] = null;
    return at;
  }

  private static long weigh(@Nullable IndexedFact fact) {
    return fact == null ? 0 : fact.weight();
  }
}
