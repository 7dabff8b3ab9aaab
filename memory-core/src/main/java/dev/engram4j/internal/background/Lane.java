package dev.engram4j.internal.background;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.Listeners;
import dev.engram4j.internal.background.Task.Urgency;
import dev.engram4j.internal.owner.OwnerJournal;
import dev.engram4j.internal.owner.Owners;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one task for the owners that need it, a step at a time and in turn. It queues owners rather
 * than work, and only so many: one that is left out is queued again by its next commit.
 */
final class Lane {
  private static final Logger log = LoggerFactory.getLogger(Lane.class);

  private static final int MAX_OWNERS = 50_000;
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(15);

  private final Task task;
  private final Owners owners;
  private final Executor executor;
  private final ScheduledExecutorService timer;
  private final Listeners listeners;
  private final ReentrantLock stepping = new ReentrantLock(true);

  // Guarded by this.
  private final Set<MemoryScope> ready = new LinkedHashSet<>();
  private final Map<MemoryScope, Future<?>> deferred = new HashMap<>();
  private @Nullable MemoryScope current;
  private boolean draining;
  private boolean overflowed;
  private boolean stopped;
  private boolean failing;

  Lane(
      Task task,
      Owners owners,
      Executor executor,
      ScheduledExecutorService timer,
      Listeners listeners) {
    this.task = task;
    this.owners = owners;
    this.executor = executor;
    this.timer = timer;
    this.listeners = listeners;
  }

  /** Queues an owner if it has work. A step's own commits queue nothing: its result decides. */
  void consider(OwnerJournal journal) {
    if (!stepping.isHeldByCurrentThread() && task.isPending(journal)) {
      enqueue(journal.owner());
    }
  }

  /** Does all the work that is known, on the caller's thread. */
  void flush() {
    for (MemoryScope owner : known(true)) {
      while (step(owner, Urgency.FLUSHING)) {
        // Each step is bounded.
      }
    }
  }

  /** Stops taking work, and does what it can of the rest by a deadline in nanoseconds. */
  void close(long deadline) throws InterruptedException {
    Set<MemoryScope> left;
    synchronized (this) {
      stopped = true;
      left = known(false);
    }
    if (!stepping.tryLock(deadline - System.nanoTime(), NANOSECONDS)) {
      return;
    }
    try {
      for (MemoryScope owner : left) {
        while (System.nanoTime() - deadline < 0 && step(owner, Urgency.CLOSING)) {
          // Each step is bounded.
        }
      }
    } catch (RuntimeException e) {
      log.warn("Background work was left unfinished; it resumes when its owner is next used.", e);
    } finally {
      stepping.unlock();
    }
  }

  private Set<MemoryScope> known(boolean withOverflow) {
    Set<MemoryScope> known = new LinkedHashSet<>();
    boolean incomplete;
    synchronized (this) {
      Optional.ofNullable(current).ifPresent(known::add);
      known.addAll(ready);
      known.addAll(deferred.keySet());
      incomplete = withOverflow && overflowed;
      overflowed &= !withOverflow;
    }
    if (incomplete) {
      known.addAll(owners.all());
    }
    return known;
  }

  private void enqueue(MemoryScope owner) {
    synchronized (this) {
      Optional.ofNullable(deferred.remove(owner)).ifPresent(alarm -> alarm.cancel(false));
      if (stopped || !hasRoom()) {
        return;
      }
      ready.add(owner);
      if (draining) {
        return;
      }
      draining = true;
    }
    try {
      executor.execute(this::drain);
    } catch (RejectedExecutionException e) {
      synchronized (this) {
        draining = false;
      }
      log.debug("The executor refused background work; the next commit offers it again.", e);
    }
  }

  private synchronized void defer(MemoryScope owner, Duration delay) {
    if (!stopped && hasRoom()) {
      Future<?> earlier =
          deferred.put(
              owner,
              timer.schedule(() -> enqueue(owner), delay.toMillis() + 1, TimeUnit.MILLISECONDS));
      if (earlier != null) {
        earlier.cancel(false);
      }
    }
  }

  private synchronized boolean hasRoom() {
    boolean room = ready.size() + deferred.size() < MAX_OWNERS;
    overflowed |= !room;
    return room;
  }

  private void drain() {
    for (MemoryScope owner = next(); owner != null; owner = next()) {
      try {
        if (step(owner, Urgency.LEISURELY)) {
          enqueue(owner);
        }
        failing(false);
      } catch (RuntimeException | LinkageError e) {
        failed(owner, e);
      }
    }
  }

  private synchronized @Nullable MemoryScope next() {
    Iterator<MemoryScope> first = ready.iterator();
    draining = !stopped && first.hasNext();
    current = null;
    if (draining) {
      current = first.next();
      first.remove();
    }
    return current;
  }

  /** Returns whether there is more to do right away. */
  private boolean step(MemoryScope owner, Urgency urgency) {
    stepping.lock();
    try {
      OwnerJournal journal = owners.of(owner);
      journal.catchUp();
      Optional<Duration> next = task.isPending(journal) ? task.step(journal, urgency) : Task.DONE;
      next.filter(delay -> !delay.isZero()).ifPresent(delay -> defer(owner, delay));
      return next.equals(Task.AGAIN);
    } finally {
      stepping.unlock();
    }
  }

  private void failed(MemoryScope owner, Throwable cause) {
    synchronized (this) {
      if (stopped) {
        return;
      }
    }
    if (failing(true)) {
      log.debug("Background work for {} failed as well.", owner, cause);
    } else {
      log.warn("Background work for {} failed, and will be tried again.", owner, cause);
    }
    listeners.tell(listener -> listener.backgroundFailed(cause));
    defer(owner, AFTER_FAILURE);
  }

  /** Notes whether steps are failing, and returns whether they were. */
  private synchronized boolean failing(boolean now) {
    boolean before = failing;
    failing = now;
    return before;
  }
}
