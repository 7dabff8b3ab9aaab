package dev.engram4j.internal.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.spi.store.Position;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;

/** A journal replayed up to some commit, and the lock that guards all that is derived from it. */
final class HotView {
  /**
   * The last commit in a view.
   *
   * @param position absent before the first commit, and if the last is damaged
   */
  record Tip(long sequence, Optional<Position> position) {
    Tip next(byte[] payload, boolean isSound) {
      return new Tip(sequence + 1, Position.of(sequence + 1, payload).filter(any -> isSound));
    }
  }

  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  @GuardedBy("lock")
  private final PendingErasures erasures = new PendingErasures();

  @GuardedBy("lock")
  private final BoundedSearchIndex search;

  @GuardedBy("lock")
  private OwnerState state = new OwnerState(0, new RecentErasures());

  private volatile Tip tip = new Tip(0, Optional.empty());

  HotView(BoundedSearchIndex search) {
    this.search = search;
  }

  <T> T reading(Supplier<T> action) {
    lock.readLock().lock();
    try {
      return action.get();
    } finally {
      lock.readLock().unlock();
    }
  }

  void changing(Runnable action) {
    lock.writeLock().lock();
    try {
      action.run();
    } finally {
      lock.writeLock().unlock();
    }
  }

  BoundedSearchIndex search() {
    return search;
  }

  Optional<PendingErasures.Backlog> erasureBacklog() {
    return reading(erasures::backlog);
  }

  Tip tip() {
    return tip;
  }

  /** Returns the state, which lacks any commit that could not be read. */
  OwnerState state() {
    return state;
  }

  /**
   * Applies the commit that follows a tip, unless another thread got there first. One that cannot
   * be read fails no replay, because an erasure further on may make it irrelevant.
   */
  void apply(Tip previous, Tip next, Decoded decoded) {
    if (!tip.equals(previous)) {
      return;
    }
    long sequence = next.sequence();
    Commit commit = decoded.commit();
    Marker marker = commit.marker();
    if (marker != null) {
      erasures.apply(sequence, marker, state.epoch());
    }
    if (marker instanceof Marker.Everything everything) {
      state = new OwnerState(sequence, state.erasures());
      state.erasures().add(sequence, everything.reach());
      search.discard();
    } else if (marker instanceof Marker.Items items) {
      state.erasures().add(sequence, items.reach());
      state.erase(items);
      search.remove(items.serials());
    }
    state.apply(sequence, commit);
    if (decoded.failure() != null) {
      state.unreadable().put(sequence, decoded.failure());
    }
    tip = next;
  }

  long weight() {
    return state.weight() + search.weight();
  }
}
