package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.WindowChange;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Which commit holds which entries, for those commits that an erasure could concern. It lets an
 * erasure be planned without reading the journal again.
 */
public final class CommitLog {
  private static final int COMMIT_BYTES = 120;
  private static final int ENTRY_BYTES = 60;
  private static final int RESTATED_BYTES = 200;

  private final NavigableMap<Long, List<Entry>> commits = new TreeMap<>();

  /** The later commits that have restated an item or a slot, by its serial. */
  private final Map<Long, Set<Long>> restated = new HashMap<>();

  private long weight;

  void add(long sequence, Commit commit) {
    List<Entry> entries = commit.entries();
    if (entries.stream().anyMatch(CommitLog::isErasable)) {
      commits.put(sequence, entries);
      weight += weigh(entries);
      restatedIn(sequence, entries)
          .forEach(
              serial -> restated.computeIfAbsent(serial, first -> new HashSet<>(2)).add(sequence));
    }
  }

  /** Forgets commits that become tombstones. */
  void remove(Set<Long> sequences) {
    for (Long sequence : sequences) {
      List<Entry> entries = commits.remove(sequence);
      if (entries != null) {
        weight -= weigh(entries);
        restatedIn(sequence, entries)
            .forEach(
                serial ->
                    restated.computeIfPresent(
                        serial, (same, all) -> all.remove(sequence) && all.isEmpty() ? null : all));
      }
    }
  }

  /** Returns the entries of the commits that may hold these episodes, fact changes and slots. */
  public NavigableMap<Long, List<Entry>> holding(Set<Long> serials) {
    NavigableMap<Long, List<Entry>> found = new TreeMap<>();
    for (long serial : serials) {
      Stream.concat(
              Stream.of(Serials.sequenceOf(serial)),
              restated.getOrDefault(serial, Set.of()).stream())
          .forEach(sequence -> found.computeIfAbsent(sequence, commits::get));
    }
    return found;
  }

  /** Returns the entries of the commits from a sequence number on. */
  public NavigableMap<Long, List<Entry>> from(long sequence) {
    return Collections.unmodifiableNavigableMap(commits.tailMap(sequence, true));
  }

  long weight() {
    return weight + (long) RESTATED_BYTES * restated.size();
  }

  private static List<Long> restatedIn(long sequence, List<Entry> entries) {
    List<Long> serials = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry instanceof MemoryEntry memory) {
        serials.add(memory.serial());
      } else if (entry instanceof WindowChange window) {
        window.added().forEach(slot -> serials.add(slot.serial()));
      }
    }
    serials.removeIf(serial -> Serials.sequenceOf(serial) == sequence);
    return serials;
  }

  private static boolean isErasable(Entry entry) {
    return entry instanceof MemoryEntry
        || entry instanceof WindowChange
        || entry instanceof Entry.WindowLink;
  }

  private static long weigh(List<Entry> entries) {
    return COMMIT_BYTES + (long) ENTRY_BYTES * entries.size();
  }
}
