package dev.engram4j.internal.support;

import java.util.SortedMap;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** Streams over a range of a tree. */
public final class SortedMaps {
  private SortedMaps() {}

  /** Streams the values lazily. A range's own stream first walks all of it, just to count it. */
  public static <V> Stream<V> values(SortedMap<?, V> range) {
    return StreamSupport.stream(
        Spliterators.spliteratorUnknownSize(range.values().iterator(), Spliterator.ORDERED), false);
  }
}
