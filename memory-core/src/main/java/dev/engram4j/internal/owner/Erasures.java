package dev.engram4j.internal.owner;

import dev.engram4j.internal.journal.Marker;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A journal's erasures whose bytes may still be in the store, and its current key epoch. */
final class Erasures {
  private final NavigableMap<Long, Marker> unfinished = new TreeMap<>();
  private final NavigableMap<Long, Long> endedEpochs = new TreeMap<>();
  private long epoch;

  /**
   * The work left by the markers up to a sequence number.
   *
   * @param allBefore every commit before this sequence number must go; 0 if none must
   */
  record Backlog(
      long upTo, long allBefore, Set<Long> commits, Set<Long> serials, List<Long> epochs) {}

  void apply(long sequence, Marker marker) {
    if (marker instanceof Marker.Finished finished) {
      unfinished.headMap(finished.upTo(), true).clear();
      endedEpochs.headMap(finished.upTo(), true).clear();
      return;
    }
    unfinished.put(sequence, marker);
    if (marker instanceof Marker.Everything) {
      endedEpochs.put(sequence, epoch);
      epoch = sequence;
    }
  }

  long epoch() {
    return epoch;
  }

  boolean isFinished() {
    return unfinished.isEmpty();
  }

  Optional<Backlog> backlog() {
    if (isFinished()) {
      return Optional.empty();
    }
    Set<Long> commits = new HashSet<>();
    Set<Long> serials = new HashSet<>();
    for (Marker marker : unfinished.values()) {
      if (marker instanceof Marker.Items items) {
        commits.addAll(items.commits());
        serials.addAll(items.serials());
      }
    }
    long allBefore = endedEpochs.isEmpty() ? 0 : endedEpochs.lastKey();
    return Optional.of(
        new Backlog(
            unfinished.lastKey(),
            allBefore,
            commits,
            serials,
            new ArrayList<>(endedEpochs.values())));
  }
}
