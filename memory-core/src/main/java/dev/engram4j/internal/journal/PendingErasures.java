package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Marker;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** A journal's erasures whose bytes may still be in the store. */
public final class PendingErasures {
  private static final int FEW_ITEMS = 32;

  private final NavigableMap<Long, Marker> unfinished = new TreeMap<>();
  private final NavigableMap<Long, Long> endedEpochs = new TreeMap<>();

  /**
   * The items of the erasures that finished last, if they are known and few. An instance may have
   * stored their vectors after that and then died, so the next erasure looks for those too.
   */
  private Optional<Set<Long>> lastFinished = Optional.of(Set.of());

  /**
   * The work left by the markers up to a sequence number.
   *
   * @param allBefore every commit before this sequence number must go; 0 if none must
   * @param suspects the only items that can have left vectors behind, if they are known and few
   */
  public record Backlog(
      long upTo,
      long allBefore,
      Set<Long> commits,
      Set<Long> serials,
      List<Long> epochs,
      Optional<Set<Long>> suspects) {}

  /** Takes a marker, and the key epoch in which it was written. */
  void apply(long sequence, Marker marker, long epoch) {
    if (marker instanceof Marker.Finished finished) {
      Map<Long, Marker> done = unfinished.headMap(finished.upTo(), true);
      if (!done.isEmpty()) {
        lastFinished = fewItemsOf(done.values());
      }
      done.clear();
      endedEpochs.headMap(finished.upTo(), true).clear();
      return;
    }
    unfinished.put(sequence, marker);
    if (marker instanceof Marker.Everything) {
      endedEpochs.put(sequence, epoch);
    }
  }

  /** Returns the items of the erasures that finished last, if they are known and few. */
  Optional<Set<Long>> lastFinished() {
    return lastFinished;
  }

  void resume(CheckpointHead head) {
    lastFinished = head.lastFinished();
  }

  Optional<Backlog> backlog() {
    if (unfinished.isEmpty()) {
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
            new ArrayList<>(endedEpochs.values()),
            suspects()));
  }

  private Optional<Set<Long>> suspects() {
    Optional<Set<Long>> suspects = lastFinished.flatMap(any -> fewItemsOf(unfinished.values()));
    suspects.ifPresent(serials -> lastFinished.ifPresent(serials::addAll));
    return suspects;
  }

  /** The items of an erased owner, or of a damaged commit, are not known. */
  private static Optional<Set<Long>> fewItemsOf(Collection<Marker> markers) {
    Set<Long> serials = new HashSet<>();
    for (Marker marker : markers) {
      if (!(marker instanceof Marker.Items items)
          || items.reach().targets().contains(Marker.Reach.DAMAGE)
          || serials.size() + items.serials().size() > FEW_ITEMS) {
        return Optional.empty();
      }
      serials.addAll(items.serials());
    }
    return Optional.of(serials);
  }
}
