package dev.engram4j.internal.chat;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Turn;
import dev.engram4j.internal.chat.Lanes.Lane;
import dev.engram4j.internal.journal.WaitingWrites;
import dev.engram4j.internal.support.CircuitBreaker;
import dev.engram4j.internal.support.OwnerFailures;
import dev.engram4j.internal.support.Workers;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Stores each owner's turns in order, and keeps those that fail to try them again. A turn is lost
 * only if the queue overflows, the memory closes, or the turn itself is invalid.
 */
final class TurnQueue implements WaitingWrites {
  private static final int MAX_RETRY_THREADS = 8;
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** After a failure that needs someone to act, such as damage. A new turn tries at once. */
  private static final Duration LONGEST_PERMANENT_PAUSE = Duration.ofMinutes(1);

  /** Never called under the lock of the queue. */
  private final TurnWriter writer;

  private final Workers workers;
  private final CircuitBreaker breaker;
  private final Clock clock;

  /** How long a call waits for another thread's attempt. */
  private final Duration patience;

  /** The threads that are storing a turn, whose own calls must not wait for it. */
  private final Set<Thread> storing = ConcurrentHashMap.newKeySet();

  @GuardedBy("this")
  private final Lanes lanes = new Lanes();

  @GuardedBy("this")
  private int retryThreads;

  @GuardedBy("this")
  private boolean isTicking;

  @GuardedBy("this")
  private boolean isClosed;

  TurnQueue(TurnWriter writer, Deadline deadline, Clock clock, Duration patience) {
    this.writer = writer;
    this.workers = deadline.workers();
    this.breaker = deadline.breaker();
    this.clock = clock;
    this.patience = patience;
  }

  /** Takes a turn, and returns the outcome of the first attempt to store it. */
  CompletableFuture<Turn> add(CompletedTurn turn) {
    WaitingTurn waiting = new WaitingTurn(turn, clock.instant());
    boolean isDown = breaker.isOpen();
    Lane lane;
    boolean starts;
    List<WaitingTurn> dropped;
    synchronized (this) {
      lane = lanes.add(waiting);
      dropped = isClosed ? lanes.removeAll() : lanes.removeOverflow();
      starts = !isDown && !lane.isRunning && lane.first() != null;
      lane.isRunning |= starts;
    }
    lose(dropped, "The queue of turns to store is full or closed.");
    if (starts) {
      start(lane);
    } else if (isDown) {
      tellQueued(waiting, EngramException.retryable("The store is down.", null));
      tickLater();
    }
    return waiting.outcome;
  }

  /** Returns an owner's turns, in order. */
  synchronized List<WaitingTurn> of(MemoryScope owner) {
    return lanes.of(owner).map(Lane::turns).orElse(List.of());
  }

  @Override
  public synchronized List<MemoryScope> owners(Predicate<MemoryScope> scopes) {
    return lanes.all().stream()
        .flatMap(lane -> lane.turns().stream())
        .map(waiting -> waiting.turn.scope())
        .filter(scopes)
        .map(MemoryScope::owner)
        .distinct()
        .toList();
  }

  /** Waits for an attempt that is under way, and makes one more on this thread if that fails. */
  @Override
  public void settle(MemoryScope owner) {
    if (storing.contains(Thread.currentThread())) {
      return;
    }
    Optional<EngramException> failure = takeOver(owner).flatMap(this::drain);
    if (failure.isPresent()) {
      throw unstored(owner, failure.get());
    }
  }

  /** Stores every waiting turn now, and throws if any is left. */
  void flush() {
    OwnerFailures failures = new OwnerFailures();
    for (MemoryScope owner : owners(any -> true)) {
      failures.attempt(
          () -> {
            settle(owner);
            return true;
          });
    }
    failures.throwIfAny();
  }

  /** Makes a last attempt, and counts what is left as lost. */
  void close(Duration grace) {
    long deadline = System.nanoTime() + grace.toNanos();
    synchronized (this) {
      lanes.all().forEach(lane -> lane.dueAt = System.nanoTime());
    }
    startRetries();
    List<WaitingTurn> left;
    synchronized (this) {
      boolean hasTime = true;
      while (hasTime
          && (retryThreads > 0 || lanes.all().stream().anyMatch(lane -> lane.isRunning))) {
        hasTime = waitUntil(deadline);
      }
      isClosed = true;
      left = lanes.removeAll();
    }
    lose(left, "The memory was closed first.");
  }

  /** Returns an owner's lane, marked as running, unless another thread stores its present turns. */
  private synchronized Optional<Lane> takeOver(MemoryScope owner) {
    List<WaitingTurn> turns = of(owner);
    if (turns.isEmpty()) {
      return Optional.empty();
    }
    Lane lane = lanes.of(owner).orElseThrow();
    long deadline = System.nanoTime() + patience.toNanos();
    while (turns.stream().anyMatch(lane::has)) {
      if (!lane.isRunning) {
        lane.isRunning = true;
        return Optional.of(lane);
      } else if (!waitUntil(deadline)) {
        throw unstored(owner, EngramException.retryable("The store has not answered.", null));
      }
    }
    return Optional.empty();
  }

  /** Waits for a change, and returns false if the time is up or the thread is interrupted. */
  @GuardedBy("this")
  private boolean waitUntil(long deadline) {
    try {
      NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      return deadline - System.nanoTime() > 0;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private static EngramException unstored(MemoryScope owner, EngramException cause) {
    String message = "Turns of " + owner + " are still waiting to be stored. " + cause.getMessage();
    return cause.isRetryable()
        ? EngramException.retryable(message, cause)
        : EngramException.permanent(message, cause);
  }

  private void start(Lane lane) {
    var unused =
        workers
            .submit(() -> drain(lane))
            .exceptionally(
                refused ->
                    pause(
                        lane,
                        EngramException.retryable("No thread was free to store it.", refused)));
  }

  /** Stores a running lane's turns until one fails, and returns that failure. */
  private Optional<EngramException> drain(Lane lane) {
    for (WaitingTurn head = head(lane); head != null; head = head(lane)) {
      try {
        Turn stored = store(head);
        remove(lane, head);
        head.outcome.complete(stored);
      } catch (EngramException e) {
        return pause(lane, e);
      } catch (RuntimeException | Error e) {
        if (remove(lane, head)) {
          lose(head, e);
        }
      }
    }
    return Optional.empty();
  }

  private Turn store(WaitingTurn waiting) {
    storing.add(Thread.currentThread());
    try {
      return writer.store(waiting);
    } finally {
      storing.remove(Thread.currentThread());
    }
  }

  /** Returns a running lane's next turn, or ends the lane. */
  private synchronized @Nullable WaitingTurn head(Lane lane) {
    if (lane.first() == null) {
      lanes.stop(lane);
      notifyAll();
    }
    return lane.first();
  }

  private synchronized boolean remove(Lane lane, WaitingTurn waiting) {
    notifyAll();
    return lanes.remove(lane, waiting);
  }

  private Optional<EngramException> pause(Lane lane, EngramException cause) {
    List<WaitingTurn> waiting;
    synchronized (this) {
      Duration longest = cause.isRetryable() ? LONGEST_PAUSE : LONGEST_PERMANENT_PAUSE;
      lane.pause = Collections.min(List.of(lane.pause.multipliedBy(2).plus(TICK), longest));
      lane.dueAt = System.nanoTime() + lane.pause.toNanos();
      lanes.stop(lane);
      waiting = lane.turns();
      notifyAll();
    }
    breaker.startProbe();
    waiting.forEach(each -> tellQueued(each, cause));
    tickLater();
    return Optional.of(cause);
  }

  private void tellQueued(WaitingTurn waiting, EngramException cause) {
    if (!waiting.outcome.isDone()) {
      writer.reportQueued(waiting.turn, cause);
      waiting.outcome.completeExceptionally(cause);
    }
  }

  private void lose(List<WaitingTurn> turns, String reason) {
    turns.forEach(each -> lose(each, EngramException.permanent(reason, null)));
  }

  private void lose(WaitingTurn waiting, Throwable cause) {
    writer.reportLost(waiting.turn, cause);
    waiting.outcome.completeExceptionally(cause);
  }

  private synchronized void tickLater() {
    if (!isTicking && !isClosed && !lanes.all().isEmpty()) {
      isTicking = true;
      CompletableFuture.delayedExecutor(TICK.toNanos(), NANOSECONDS, Runnable::run)
          .execute(this::tick);
    }
  }

  private void tick() {
    synchronized (this) {
      isTicking = false;
    }
    if (!breaker.isOpen()) {
      startRetries();
    }
    tickLater();
  }

  private void startRetries() {
    for (Lane lane = nextDue(true); lane != null; lane = nextDue(true)) {
      Lane first = lane;
      var unused =
          workers
              .submit(() -> retry(first))
              .whenComplete((done, refused) -> retried(first, refused));
    }
  }

  private boolean retry(Lane first) {
    Lane lane = first;
    // A failure while the breaker is open is the store's, and would meet every other lane too.
    while (lane != null && (drain(lane).isEmpty() || !breaker.isOpen())) {
      lane = nextDue(false);
    }
    return true;
  }

  private synchronized void retried(Lane first, @Nullable Throwable refused) {
    if (refused != null) {
      lanes.stop(first);
      first.dueAt = System.nanoTime() + LONGEST_PAUSE.toNanos();
    }
    retryThreads--;
    notifyAll();
  }

  /** Marks as running a lane whose pause is over, for a new thread if there is room for one. */
  private synchronized @Nullable Lane nextDue(boolean forNewThread) {
    if (forNewThread && retryThreads == MAX_RETRY_THREADS) {
      return null;
    }
    for (Lane lane : lanes.all()) {
      if (!lane.isRunning && System.nanoTime() - lane.dueAt >= 0) {
        lane.isRunning = true;
        retryThreads += forNewThread ? 1 : 0;
        return lane;
      }
    }
    return null;
  }
}
