package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Segment;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a journal says of its checkpoint: the segments that still hold. An erasure ends those that
 * copy any of its commits, and their blobs then go as any others that nothing names.
 */
public final class Segments {
  private static final int SEGMENT_BYTES = 500;

  /**
   * How often a checkpoint is brought up to date.
   *
   * @param commits the most that follow the last segment. So few are quick to read one by one.
   * @param items the {@linkplain Segment#size size} at which a segment is full
   */
  public record Pace(int commits, int items) {
    public static final Pace DEFAULT = new Pace(200, 512);
  }

  private final NavigableMap<Long, Segment> byFirst = new TreeMap<>();
  private final Set<String> blobs = new HashSet<>();

  /** The blobs that this instance has found missing or damaged. Readers add to it side by side. */
  private final Set<String> spoilt = ConcurrentHashMap.newKeySet();

  private long extendedAt;

  void add(long sequence, Segment segment) {
    overlapping(segment).forEach(this::remove);
    byFirst.put(segment.first(), segment);
    blobs.addAll(segment.blobs());
    extendedAt = sequence;
  }

  void erase(Collection<Long> commits) {
    commits.forEach(commit -> holding(commit).ifPresent(this::remove));
  }

  void clear() {
    List.copyOf(byFirst.values()).forEach(this::remove);
  }

  /** Returns the segments in order. */
  public Collection<Segment> segments() {
    return Collections.unmodifiableCollection(byFirst.values());
  }

  /** Returns the segments that another would replace. */
  public List<Segment> overlapping(Segment other) {
    long from = holding(other.first()).map(Segment::first).orElse(other.first());
    return List.copyOf(byFirst.subMap(from, true, other.last(), true).values());
  }

  /** Returns the segment whose range has a commit. */
  Optional<Segment> holding(long commit) {
    return Optional.ofNullable(byFirst.floorEntry(commit))
        .map(Map.Entry::getValue)
        .filter(segment -> commit <= segment.last());
  }

  public boolean names(String blob) {
    return blobs.contains(blob);
  }

  /** Returns the last commit that has added a segment, or 0. */
  public long extendedAt() {
    return extendedAt;
  }

  /** Notes that a blob is of no use, so that it is made again. */
  public void spoil(String blob) {
    spoilt.add(blob);
  }

  public void mended(String blob) {
    spoilt.remove(blob);
  }

  public boolean isSpoilt(String blob) {
    return spoilt.contains(blob);
  }

  public boolean isSpoilt(Segment segment) {
    return !spoilt.isEmpty() && segment.blobs().stream().anyMatch(spoilt::contains);
  }

  long weight() {
    return (long) SEGMENT_BYTES * byFirst.size();
  }

  private void remove(Segment segment) {
    byFirst.remove(segment.first());
    segment.blobs().forEach(blobs::remove);
  }
}
