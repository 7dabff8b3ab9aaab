package dev.engram4j.internal.journal;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Serials;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A journal's latest erasures, oldest first.
 *
 * @param history the journal's commits, up to the last that changed this log
 */
record ErasureLog(Stamps history, List<KnownErasure> erasures, long weight) {
  private static final int MOST = 500;

  ErasureLog(Stamps history, List<KnownErasure> erasures) {
    this(history, erasures, erasures.stream().mapToLong(KnownErasure::weight).sum());
  }

  /** Returns the log after the last commit of a history, given the state before that commit. */
  ErasureLog after(Stamps upToCommit, Commit commit, OwnerState before) {
    if (commit.marker() == null || commit.marker() instanceof Marker.Finished) {
      return this;
    }
    long sequence = upToCommit.sequence();
    List<KnownErasure> next = new ArrayList<>();
    Set<Long> restated = commit.entries().stream().map(ErasureLog::firstCommitOf).collect(toSet());
    for (KnownErasure earlier : erasures) {
      KnownErasure known =
          restated.contains(earlier.sequence()) ? earlier.with(commit, before) : earlier;
      known.after(sequence, commit).ifPresent(next::add);
    }
    KnownErasure.of(sequence, commit, before)
        .ifPresent(
            latest -> {
              next.removeIf(
                  earlier ->
                      latest.isOfAll() && !earlier.reach().time().isAfter(latest.reach().time()));
              next.add(latest);
            });
    return next.equals(erasures)
        ? this
        : new ErasureLog(
            upToCommit, List.copyOf(next.subList(Math.max(0, next.size() - MOST), next.size())));
  }

  /** Returns the commit that first held an item, or that noted one as erased. */
  private static long firstCommitOf(Entry entry) {
    if (entry instanceof MemoryEntry item) {
      return Serials.sequenceOf(item.serial());
    }
    return entry instanceof Entry.Progress note ? note.upTo() : 0;
  }

  /** Returns whether no erasure was ever logged. */
  boolean isBlank() {
    return history.sequence() == 0;
  }
}
