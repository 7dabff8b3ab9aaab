package dev.engram4j.internal.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.spi.store.Position;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;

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

  /** Lends the state to a function under the read lock. It lacks any commit that is unreadable. */
  <T> T read(Function<OwnerState, T> look) {
    lock.readLock().lock();
    try {
      return look.apply(state);
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Lends the state to a function under the write lock. */
  void change(Consumer<OwnerState> action) {
    lock.writeLock().lock();
    try {
      action.accept(state);
    } finally {
      lock.writeLock().unlock();
    }
  }

  BoundedSearchIndex search() {
    return search;
  }

  Optional<PendingErasures.Backlog> erasureBacklog() {
    return read(any -> erasures.backlog());
  }

  Tip tip() {
    return tip;
  }

  /**
   * Applies the commit that follows a tip, unless another thread got there first. An unreadable
   * commit is only noted, because a later erasure may remove it.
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
    for (Entry entry : commit.entries()) {
      if (entry instanceof Withholding withholding) {
        search.remove(withholding.held());
      }
    }
    if (decoded.failure() != null) {
      state.unreadable().put(sequence, decoded.failure());
    }
    tip = next;
  }

  long weight() {
    return read(current -> current.weight() + search.weight());
  }
}
