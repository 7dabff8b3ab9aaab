package dev.engram4j.internal.tasks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.OwnerFailures;
import java.time.Duration;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one task for the owners that need it, a step at a time and in turn. It queues owners rather
 * than work, and only so many: one that is left out is queued again by its next commit. As many
 * threads as the task asks for work through the queue, and more are added only while slow owners
 * keep the others waiting.
 */
final class TaskRunner {
  private static final Logger log = LoggerFactory.getLogger(TaskRunner.class);

  private static final int MAX_OWNERS = 50_000;
  private static final Duration AFTER_FAILURE = Duration.ofSeconds(15);
  private static final Duration AFTER_PERMANENT_FAILURE = Duration.ofMinutes(5);
  private static final Duration SLOW_STEP = Duration.ofSeconds(2);
  private static final Duration WHILE_CROWDED = Duration.ofSeconds(1);
  private static final int MAX_THREADS = 8;

  private final Task task;
  private final OwnerCache owners;
  private final Executor executor;
  private final ScheduledExecutorService timer;
  private final Listeners listeners;
  private final LoadingCache<MemoryScope, ReentrantLock> stepping =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .weakValues()
          .build(owner -> new ReentrantLock(true));

  @GuardedBy("this")
  private final Set<MemoryScope> ready = new LinkedHashSet<>();

  /** The alarms that will queue owners again. It changes only under this monitor. */
  private final Map<MemoryScope, Future<?>> deferred = new ConcurrentHashMap<>();

  @GuardedBy("this")
  private final Set<MemoryScope> current = new HashSet<>();

  @GuardedBy("this")
  private final Set<MemoryScope> flushing = new HashSet<>();

  @GuardedBy("this")
  private int threads;

  @GuardedBy("this")
  private long lastStepBegan;

  @GuardedBy("this")
  private boolean watching;

  @GuardedBy("this")
  private boolean overflowed;

  @GuardedBy("this")
  private boolean stopped;

  /** Whether the last step failed, so that only the first of a run of failures is a warning. */
  private final AtomicBoolean failing = new AtomicBoolean();

  TaskRunner(
      Task task,
      OwnerCache owners,
      Executor executor,
      ScheduledExecutorService timer,
      Listeners listeners) {
    this.task = task;
    this.owners = owners;
    this.executor = executor;
    this.timer = timer;
    this.listeners = listeners;
  }

  /**
   * Queues an owner if it has work. Commits made by a running step are ignored, because the step's
   * result says whether to come back.
   */
  void consider(OwnerJournal journal) {
    ReentrantLock lock = stepping.getIfPresent(journal.owner());
    if ((lock == null || !lock.isHeldByCurrentThread()) && task.isPending(journal)) {
      enqueue(journal.owner());
    }
  }

  /**
   * Does all the work that is known, on the caller's thread. The runner's own threads keep off
   * those owners meanwhile, or the caller would wait for their leisurely steps.
   */
  void flush() {
    Set<MemoryScope> known = known(true);
    synchronized (this) {
      flushing.addAll(known);
    }
    try {
      OwnerFailures failures = new OwnerFailures();
      known.forEach(owner -> failures.attempt(() -> finish(owner)));
      failures.throwIfAny();
    } finally {
      synchronized (this) {
        flushing.removeAll(known);
        known.retainAll(ready);
      }
      known.forEach(this::enqueue);
    }
  }

  /** Does one step for an owner, on the caller's thread, and returns whether there is more. */
  boolean advance(MemoryScope owner) {
    return step(owner, Urgency.FLUSHING);
  }

  private boolean finish(MemoryScope owner) {
    while (advance(owner)) {
      // Each step is bounded.
    }
    return true;
  }

  /** Stops taking work, and does what it can of the rest by a deadline in nanoseconds. */
  void close(long deadline) throws InterruptedException {
    Set<MemoryScope> left;
    synchronized (this) {
      stopped = true;
      left = known(false);
    }
    for (MemoryScope owner : left) {
      ReentrantLock lock = stepping.get(owner);
      if (!lock.tryLock(deadline - System.nanoTime(), NANOSECONDS)) {
        return;
      }
      try {
        while (System.nanoTime() - deadline < 0 && step(owner, Urgency.CLOSING)) {
          // Each step is bounded.
        }
      } catch (RuntimeException e) {
        log.warn("Background work was left unfinished; it resumes when its owner is next used.", e);
        if (!isPermanent(e)) {
          return;
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private Set<MemoryScope> known(boolean withOverflow) {
    Set<MemoryScope> known = new LinkedHashSet<>();
    boolean incomplete;
    synchronized (this) {
      known.addAll(current);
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
      cancelAlarm(owner, deferred.get(owner));
      if (stopped || !hasRoom()) {
        return;
      }
      ready.add(owner);
      if (threads >= task.threads()) {
        watch();
        return;
      }
      threads++;
    }
    startThread();
  }

  private synchronized void watch() {
    if (!watching && !stopped && !ready.isEmpty()) {
      watching = true;
      var unused = timer.schedule(this::relieve, SLOW_STEP.toNanos() / 2, NANOSECONDS);
    }
  }

  /** Adds a thread if owners are waiting while all threads are stuck in slow steps. */
  private void relieve() {
    synchronized (this) {
      watching = false;
      if (threads > 0) {
        watch();
      }
      if (threads >= MAX_THREADS
          || current.size() < Math.max(1, threads)
          || current.containsAll(ready)
          || System.nanoTime() - lastStepBegan < SLOW_STEP.toNanos()) {
        return;
      }
      threads++;
    }
    startThread();
  }

  private void startThread() {
    try {
      executor.execute(this::drain);
    } catch (RejectedExecutionException e) {
      synchronized (this) {
        threads--;
      }
      log.debug("The executor refused background work; the next commit offers it again.", e);
    }
  }

  /** Queues an owner after a delay. */
  synchronized void defer(MemoryScope owner, Duration delay) {
    cancelAlarm(owner, deferred.get(owner));
    if (!stopped && hasRoom()) {
      deferred.put(
          owner, timer.schedule(() -> enqueue(owner), delay.toMillis() + 1, TimeUnit.MILLISECONDS));
    }
  }

  /**
   * Cancels an owner's alarm only if it is still this one. A newer alarm is for work that the step
   * may not have seen.
   */
  private synchronized void cancelAlarm(MemoryScope owner, @Nullable Future<?> alarm) {
    if (alarm != null && deferred.remove(owner, alarm)) {
      alarm.cancel(false);
    }
  }

  private synchronized boolean hasRoom() {
    boolean room = ready.size() + deferred.size() < MAX_OWNERS;
    overflowed |= !room;
    return room;
  }

  private void drain() {
    for (MemoryScope owner = next(null); owner != null; owner = next(owner)) {
      try {
        if (mayStep(owner) && step(owner, Urgency.LEISURELY)) {
          enqueue(owner);
        }
        failing.set(false);
      } catch (RuntimeException | Error e) {
        failed(owner, e);
      }
    }
  }

  /**
   * An owner that has left the cache is loaded only for work that is owed, and after all others.
   */
  private boolean mayStep(MemoryScope owner) {
    if (owners.isCached(owner)) {
      return true;
    } else if (task.isOwed() && owners.isCrowded()) {
      defer(owner, WHILE_CROWDED);
      return false;
    }
    return task.isOwed();
  }

  private synchronized @Nullable MemoryScope next(@Nullable MemoryScope finished) {
    current.remove(finished);
    for (Iterator<MemoryScope> waiting = ready.iterator(); !stopped && waiting.hasNext(); ) {
      MemoryScope owner = waiting.next();
      if (!flushing.contains(owner) && current.add(owner)) {
        waiting.remove();
        lastStepBegan = System.nanoTime();
        watch();
        return owner;
      }
    }
    threads--;
    return null;
  }

  /** Returns whether there is more to do right away. */
  private boolean step(MemoryScope owner, Urgency urgency) {
    ReentrantLock lock = stepping.get(owner);
    lock.lock();
    try {
      OwnerJournal journal = owners.of(owner);
      journal.catchUp();
      Future<?> alarm = deferred.get(owner);
      Optional<Duration> next = task.isPending(journal) ? task.step(journal, urgency) : Task.DONE;
      cancelAlarm(owner, alarm);
      next.filter(delay -> !delay.isZero()).ifPresent(delay -> defer(owner, delay));
      return next.equals(Task.AGAIN);
    } finally {
      lock.unlock();
    }
  }

  private void failed(MemoryScope owner, Throwable cause) {
    synchronized (this) {
      if (stopped) {
        return;
      }
    }
    if (failing.getAndSet(true)) {
      log.debug("Background work for {} failed as well.", owner, cause);
    } else {
      log.warn("Background work for {} failed, and will be tried again.", owner, cause);
    }
    listeners.tell(listener -> listener.backgroundFailed(cause));
    defer(owner, isPermanent(cause) ? AFTER_PERMANENT_FAILURE : AFTER_FAILURE);
  }

  private static boolean isPermanent(Throwable cause) {
    return cause instanceof EngramException failure && !failure.isRetryable();
  }
}
