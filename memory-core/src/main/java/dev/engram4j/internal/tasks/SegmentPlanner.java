package dev.engram4j.internal.tasks;

import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Segments.Pace;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Segment;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which live commits become a journal's next segment.
 *
 * @param tip the journal's last commit
 * @param isStale tells the segments that must be made again
 */
record SegmentPlanner(OwnerState state, long tip, Pace pace, Predicate<Segment> isStale) {
  /** A text counts as one more item for each so many characters. */
  private static final int ITEM_CHARS = 2_000;

  /** The widest range, as a multiple of the pace. A segment that is lost costs reading it all. */
  private static final int WIDEST = 10;

  static int sizeOf(Map<Long, List<Entry>> commits) {
    return commits.values().stream().mapToInt(SegmentPlanner::sizeOf).sum();
  }

  private static int sizeOf(List<Entry> commit) {
    int size = 0;
    for (Entry entry : commit) {
      size += entry instanceof MemoryEntry item ? 1 + item.text().length() / ITEM_CHARS : 0;
    }
    return Math.max(1, size);
  }

  /** Returns a copy of the commits, unless the segments are as they should be. */
  Optional<NavigableMap<Long, List<Entry>>> next() {
    return room().map(this::fill);
  }

  /** Returns a copy of the newest commits that follow all segments, as many as would fill one. */
  NavigableMap<Long, List<Entry>> last() {
    Segment last = state.checkpoint().segments().stream().reduce((one, next) -> next).orElse(null);
    return fill(after(last).descendingMap());
  }

  boolean isDue() {
    return room().isPresent();
  }

  /** Returns the commits from where the next segment starts, up to one that stays. */
  private Optional<NavigableMap<Long, List<Entry>>> room() {
    Segment before = null;
    boolean hasStale = false;
    for (Segment segment : state.checkpoint().segments()) {
      if (isStale.test(segment)) {
        hasStale = true;
      } else if (after(before).firstKey() < segment.first()) {
        return Optional.of(from(before).headMap(segment.first(), false));
      } else {
        before = segment;
      }
    }
    NavigableMap<Long, List<Entry>> rest = after(before);
    boolean isDue =
        !rest.isEmpty()
            && (hasStale
                || rest.firstKey() <= tip - pace.commits()
                || sizeOf(rest) >= pace.items());
    return isDue ? Optional.of(from(before)) : Optional.empty();
  }

  private NavigableMap<Long, List<Entry>> after(@Nullable Segment segment) {
    return state.commits().from(segment == null ? 0 : segment.last() + 1);
  }

  /** A small segment grows by what follows it. */
  private NavigableMap<Long, List<Entry>> from(@Nullable Segment before) {
    return before != null
            && before.size() < pace.items() * 3 / 4
            && isNear(before.first(), after(before).firstKey())
        ? state.commits().from(before.first())
        : after(before);
  }

  private NavigableMap<Long, List<Entry>> fill(NavigableMap<Long, List<Entry>> room) {
    NavigableMap<Long, List<Entry>> taken = new TreeMap<>();
    int size = 0;
    for (Map.Entry<Long, List<Entry>> commit : room.entrySet()) {
      if (size >= pace.items() || !isNear(room.firstKey(), commit.getKey())) {
        break;
      }
      taken.put(commit.getKey(), commit.getValue());
      size += sizeOf(commit.getValue());
    }
    return taken;
  }

  private boolean isNear(long first, long commit) {
    return Math.abs(commit - first) < (long) WIDEST * pace.commits();
  }
}
