package dev.engram4j.internal.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * An owner as this instance knows it without the store: its hot view, with its waiting turns on
 * top. A view is too large to copy, so this one is only borrowed. Before its first change it is
 * {@linkplain HotView#handOver handed over}, and the real journal must load afresh.
 */
public final class OfflineView implements ViewSource {
  private final HotView lent;
  private final boolean isWhole;
  private final OwnerJournal journal;
  private final @Nullable OwnerJournal blobSource;

  @GuardedBy("this")
  private final Set<Object> applied = Collections.newSetFromMap(new WeakHashMap<>());

  private final Lock takingOver = new ReentrantLock();
  private volatile HotView view;

  OfflineView(
      OwnerCache offline,
      MemoryScope owner,
      HotView lent,
      boolean isWhole,
      @Nullable OwnerJournal blobSource) {
    this.blobSource = blobSource;
    this.lent = lent;
    this.view = lent;
    this.isWhole = isWhole;
    this.journal = new OwnerJournal(offline, owner, this);
  }

  /** Returns the journal to read and write, which stores nothing. */
  public OwnerJournal journal() {
    return journal;
  }

  /** Returns whether this has the owner's past, and not just its waiting turns. */
  public boolean isWhole() {
    return isWhole;
  }

  /** Returns the real journal, if this is a glimpse of it and so the store is there. */
  Optional<OwnerJournal> blobSource() {
    return Optional.ofNullable(blobSource);
  }

  /** Applies a waiting write, unless an earlier call has. */
  public synchronized void applyOnce(Object write, Runnable application) {
    if (applied.add(write)) {
      application.run();
    }
  }

  /** Returns whether a real view has nothing that this lacks. */
  boolean isBuiltOn(HotView real) {
    return lent.isHandedOver() ? real.tip().equals(lent.tip()) : real.equals(lent);
  }

  /** Returns what this weighs beyond the real view. */
  long weight() {
    return isWhole && !lent.isHandedOver() ? 0 : view.weight();
  }

  @Override
  public HotView view() {
    return view;
  }

  @Override
  public HotView fetch() {
    takingOver.lock();
    try {
      if (view.isHandedOver()) {
        throw EngramException.retryable("The cached memory has been replaced.", null);
      }
      return view;
    } finally {
      takingOver.unlock();
    }
  }

  @Override
  public boolean isLoaded() {
    return true;
  }

  @Override
  public void beforeChange() {
    takingOver.lock();
    try {
      if (!lent.isHandedOver()) {
        view = lent.handOver();
      }
    } finally {
      takingOver.unlock();
    }
  }

  @Override
  public void afterAppend(HotView changed) {}
}
