package dev.engram4j.internal.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.spi.store.Position;
import java.time.Instant;
import java.util.List;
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

  /** Interrupts the use of a view that has been handed over. Its journal loads another. */
  static final class HandedOver extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private HandedOver() {
      super(null, null, false, false);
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

  private volatile Stamps history = new Stamps();
  private volatile ErasureLog log = new ErasureLog(history, List.of());
  private volatile Instant erasedAt = Instant.EPOCH;
  private volatile boolean isHandedOver;
  private volatile boolean isOffline;

  HotView(BoundedSearchIndex search) {
    this.search = search;
  }

  /** Makes a view of the state that a checkpoint holds. */
  HotView(BoundedSearchIndex search, OwnerState restored, CheckpointHead head) {
    this(search, restored, new Tip(head.position().sequence(), Optional.of(head.position())));
    history = head.history();
    log =
        new ErasureLog(
            history.upTo(head.logged()),
            head.erasures().stream().map(packed -> packed.in(restored)).toList());
    erasures.resume(head);
  }

  private HotView(BoundedSearchIndex search, OwnerState state, Tip tip) {
    this.search = search;
    this.state = state;
    this.tip = tip;
    this.erasedAt = state.erasures().lastTime();
  }

  /** Makes a view of a state that may gain commits which no store has. */
  static HotView offline(BoundedSearchIndex search, OwnerState state, Tip tip) {
    HotView view = new HotView(search, state, tip);
    view.isOffline = true;
    return view;
  }

  /**
   * Returns the head of a checkpoint, unless an erasure is unfinished or the last commit damaged.
   */
  Optional<CheckpointHead> head() {
    return read(
        own ->
            history
                .position()
                .filter(any -> erasures.backlog().isEmpty())
                .map(
                    any ->
                        new CheckpointHead(
                            history,
                            own.weight(),
                            own.epoch(),
                            own.marks(),
                            own.commits().from(0).keySet().stream()
                                .filter(commit -> own.checkpoint().holding(commit).isEmpty())
                                .toList(),
                            own.windows().serials(),
                            own.bookkeeping(),
                            own.erasures().copy(),
                            log.history().sequence(),
                            log.erasures().stream().map(PackedErasure::of).toList(),
                            erasures.lastFinished())));
  }

  /**
   * Moves the state into a new view, which may gain commits that no store has. This one keeps its
   * tip and its erasures, and refuses all other use, so that nothing is ever stored on top of
   * those.
   */
  HotView handOver() {
    HotView next = new HotView(search);
    change(
        own -> {
          next.state = own;
          next.tip = tip;
          next.isOffline = true;
          state = new OwnerState(0, new RecentErasures());
          isHandedOver = true;
        });
    return next;
  }

  /** Returns whether this still has its state, and every commit of that could be read. */
  boolean isSound() {
    lock.readLock().lock();
    try {
      return !isHandedOver && state.isWhole();
    } finally {
      lock.readLock().unlock();
    }
  }

  boolean isHandedOver() {
    return isHandedOver;
  }

  /** Lends the state to a function under the read lock. It lacks any commit that is unreadable. */
  <T> T read(Function<OwnerState, T> look) {
    lock.readLock().lock();
    try {
      return look.apply(ownState());
    } finally {
      lock.readLock().unlock();
    }
  }

  /** Lends the state to a function under the write lock. */
  void change(Consumer<OwnerState> action) {
    lock.writeLock().lock();
    try {
      action.accept(ownState());
    } finally {
      lock.writeLock().unlock();
    }
  }

  private OwnerState ownState() {
    if (isHandedOver) {
      throw new HandedOver();
    }
    return state;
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

  Stamps history() {
    return history;
  }

  ErasureLog erasureLog() {
    return log;
  }

  /** Returns the present moment in this view. */
  Since since(Instant now, boolean isExact) {
    Instant lastErasure = erasedAt;
    return new Since(now, tip.sequence(), lastErasure, isExact);
  }

  /** Applies consecutive commits that follow a tip. */
  void apply(Tip after, List<byte[]> payloads, List<Decoded> commits, JournalCodec codec) {
    change(
        any -> {
          Tip previous = after;
          for (int i = 0; i < commits.size(); i++) {
            Decoded decoded = commits.get(i);
            Tip next =
                previous.next(payloads.get(i), !(decoded.failure() instanceof DamageException));
            apply(previous, next, decoded);
            if (decoded.commit().marker() instanceof Marker.Everything) {
              codec.forgetKeys();
            }
            previous = next;
          }
        });
  }

  /**
   * Applies the commit that follows a tip, unless another thread got there first. An unreadable
   * commit is only noted, because a later erasure may remove it.
   */
  private void apply(Tip previous, Tip next, Decoded decoded) {
    if (!tip.equals(previous)) {
      return;
    }
    long sequence = next.sequence();
    Commit commit = decoded.commit();
    Marker marker = commit.marker();
    if (!isOffline) {
      history = history.plus(next.position());
      log = log.after(history, commit, state);
    }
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
    erasedAt = state.erasures().lastTime();
    tip = next;
  }

  long weight() {
    lock.readLock().lock();
    try {
      return (isHandedOver ? 0 : state.weight() + search.weight())
          + history.weight()
          + log.weight();
    } finally {
      lock.readLock().unlock();
    }
  }
}
