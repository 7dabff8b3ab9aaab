package dev.engram4j.internal.support;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.ToLongFunction;

/** Cuts work into requests of a bounded size. */
public final class Batches {
  private Batches() {}

  /** Returns the items in order, in lists of at most {@code size}. */
  public static <T> List<List<T>> of(Collection<T> items, int size) {
    return of(items, size, 0, item -> 0);
  }

  /** Also keeps each list within a number of bytes. An item that is larger is alone in its list. */
  public static <T> List<List<T>> of(
      Collection<T> items, int size, long maxBytes, ToLongFunction<T> bytesOf) {
    List<List<T>> batches = new ArrayList<>();
    List<T> batch = new ArrayList<>();
    long bytes = 0;
    for (T item : items) {
      bytes += bytesOf.applyAsLong(item);
      if (batches.isEmpty() || batch.size() == size || bytes > maxBytes) {
        batch = new ArrayList<>();
        batches.add(batch);
        bytes = bytesOf.applyAsLong(item);
      }
      batch.add(item);
    }
    return batches;
  }
}
