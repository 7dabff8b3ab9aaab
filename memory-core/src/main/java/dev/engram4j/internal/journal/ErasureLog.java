package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Marker;
import java.util.ArrayList;
import java.util.List;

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
    erasures.forEach(earlier -> earlier.after(sequence, commit, before).ifPresent(next::add));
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

  /** Returns whether no erasure was ever logged. */
  boolean isBlank() {
    return history.sequence() == 0;
  }
}
