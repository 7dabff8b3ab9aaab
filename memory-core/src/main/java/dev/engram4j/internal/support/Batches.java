package dev.engram4j.internal.support;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Cuts work into requests of a bounded size. */
public final class Batches {
  private Batches() {}

  /** Returns the items in order, in lists of at most {@code size}. */
  public static <T> List<List<T>> of(Collection<T> items, int size) {
    List<T> all = List.copyOf(items);
    List<List<T>> batches = new ArrayList<>();
    for (int from = 0; from < all.size(); from += size) {
      batches.add(all.subList(from, Math.min(all.size(), from + size)));
    }
    return batches;
  }
}
