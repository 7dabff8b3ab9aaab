package dev.engram4j.internal.owner;

import dev.engram4j.EngramException;
import dev.engram4j.internal.journal.Commit;
import dev.engram4j.internal.journal.Marker;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A journal replayed up to some commit, and the lock that guards all that is derived from it. */
final class HotView {
  private final ReadWriteLock lock = new ReentrantReadWriteLock();

  final Erasures erasures = new Erasures();
  final SearchWindow search;

  private OwnerState state = new OwnerState();
  private @Nullable EngramException unreadable;
  private volatile long sequence;

  HotView(SearchWindow search) {
    this.search = search;
  }

  <T> T reading(Supplier<T> action) {
    return holding(lock.readLock(), action);
  }

  void changing(Runnable action) {
    holding(
        lock.writeLock(),
        () -> {
          action.run();
          return true;
        });
  }

  static <T> T holding(Lock lock, Supplier<T> action) {
    lock.lock();
    try {
      return action.get();
    } finally {
      lock.unlock();
    }
  }

  long sequence() {
    return sequence;
  }

  /** Returns the state, or throws if a commit that counts towards it could not be decrypted. */
  OwnerState state() {
    if (unreadable != null) {
      throw unreadable.isRetryable()
          ? EngramException.retryable(String.valueOf(unreadable.getMessage()), unreadable)
          : EngramException.permanent(String.valueOf(unreadable.getMessage()), unreadable);
    }
    return state;
  }

  /** Returns the state without the commits that could not be decrypted. */
  OwnerState readablePart() {
    return state;
  }

  boolean isReadable() {
    return unreadable == null;
  }

  /**
   * Applies a commit, unless another thread got there first. A commit that cannot be decrypted
   * fails no replay, because an erasure further on may have destroyed its key on purpose.
   */
  void apply(long at, Commit commit, @Nullable EngramException failure) {
    if (at != sequence + 1) {
      return;
    }
    Marker marker = commit.marker();
    if (marker != null) {
      erasures.apply(at, marker);
    }
    if (marker instanceof Marker.Everything) {
      state = new OwnerState();
      unreadable = null;
      search.discard();
    } else if (marker instanceof Marker.Items items) {
      state.remove(items.serials());
      search.remove(items.serials());
    }
    commit.entries().forEach(state::apply);
    if (unreadable == null) {
      unreadable = failure;
    }
    sequence = at;
  }

  long weight() {
    return state.weight() + search.weight();
  }
}
