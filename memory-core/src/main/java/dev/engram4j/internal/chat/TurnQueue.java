package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Turn;
import dev.engram4j.internal.support.CircuitBreaker;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Stores each owner's turns in order, and keeps those that fail to try them again. A turn is lost
 * only if the queue overflows, the memory closes, or the turn itself is invalid.
 */
final class TurnQueue {
  private static final int MAX_TURNS = 10_000;
  private static final long MAX_CHARS = 32_000_000;
  private static final int MAX_RETRY_THREADS = 8;
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);

  /** After a failure that needs someone to act, such as damage. A new turn tries at once. */
  private static final Duration LONGEST_PERMANENT_PAUSE = Duration.ofMinutes(1);

  /**
   * A turn in the queue.
   *
   * @param outcome settled by the first attempt that concerns it, so that no chat waits for retries
   */
  private record Waiting(
      CompletableFuture<Turn> outcome, CompletedTurn turn, Instant arrived, long chars) {}

  /** One owner's turns. Its fields are guarded by the queue. */
  private static final class Lane {
    final MemoryScope owner;
    final Deque<Waiting> turns = new ArrayDeque<>(2);
    boolean isRunning;
    Duration pause = Duration.ZERO;
    long dueAt = System.nanoTime();

    Lane(MemoryScope owner) {
      this.owner = owner;
    }
  }

  /** Never called under the lock of the queue. */
  private final TurnWriter writer;

  private final Workers workers;
  private final CircuitBreaker breaker;
  private final Clock clock;

  @GuardedBy("this")
  private final Map<MemoryScope, Lane> lanes = new LinkedHashMap<>();

  @GuardedBy("this")
  private int size;

  @GuardedBy("this")
  private long chars;

  @GuardedBy("this")
  private int retryThreads;

  @GuardedBy("this")
  private boolean isTicking;

  @GuardedBy("this")
  private boolean isClosed;

  TurnQueue(TurnWriter writer, Workers workers, CircuitBreaker breaker, Clock clock) {
    this.writer = writer;
    this.workers = workers;
    this.breaker = breaker;
    this.clock = clock;
  }

  /** Takes a turn, and returns the outcome of the first attempt to store it. */
  CompletableFuture<Turn> add(CompletedTurn turn) {
    Waiting waiting = new Waiting(new CompletableFuture<>(), turn, clock.instant(), charsOf(turn));
    boolean isDown = breaker.isOpen();
    Lane lane;
    boolean starts;
    List<Waiting> dropped;
    synchronized (this) {
      lane = lanes.computeIfAbsent(turn.scope().owner(), Lane::new);
      lane.turns.add(waiting);
      size++;
      chars += waiting.chars();
      dropped = isClosed ? removeAll() : overflow();
      starts = !isDown && !lane.isRunning && !lane.turns.isEmpty();
      lane.isRunning |= starts;
    }
    dropped.forEach(
        each ->
            lose(
                each,
                EngramException.permanent("The queue of turns to store is full or closed.", null)));
    if (starts) {
      start(lane);
    } else if (isDown) {
      tellQueued(waiting, EngramException.retryable("The store is down.", null));
      tickLater();
    }
    return waiting.outcome();
  }

  /** Returns an owner's turns whose first attempt has not ended, in order. */
  synchronized TurnsUnderWay underWay(MemoryScope owner) {
    Collection<Waiting> turns =
        lanes.containsKey(owner) ? requireNonNull(lanes.get(owner)).turns : List.of();
    return new TurnsUnderWay(
        turns.stream().filter(one -> !one.outcome().isDone()).map(Waiting::turn).toList(),
        !turns.isEmpty());
  }

  /** Tries every waiting turn now, and waits for that up to a time. */
  void flush(Duration patience) {
    long deadline = System.nanoTime() + patience.toNanos();
    synchronized (this) {
      lanes.values().forEach(lane -> lane.dueAt = System.nanoTime());
    }
    startRetries();
    synchronized (this) {
      try {
        while (deadline - System.nanoTime() > 0
            && (retryThreads > 0 || lanes.values().stream().anyMatch(lane -> lane.isRunning))) {
          NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** Makes a last attempt, and counts what is left as lost. */
  void close(Duration grace) {
    flush(grace);
    List<Waiting> left;
    synchronized (this) {
      isClosed = true;
      left = removeAll();
    }
    left.forEach(
        each -> lose(each, EngramException.permanent("The memory was closed first.", null)));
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

  /** Stores a lane's turns until one fails, and returns whether none did. */
  private boolean drain(Lane lane) {
    for (Waiting head = head(lane); head != null; head = head(lane)) {
      try {
        Turn stored =
            writer.store(
                head.turn(),
                head.outcome().isDone() ? Optional.of(head.arrived()) : Optional.empty());
        remove(lane, head);
        head.outcome().complete(stored);
      } catch (EngramException e) {
        return pause(lane, e);
      } catch (RuntimeException | Error e) {
        if (remove(lane, head)) {
          lose(head, e);
        }
      }
    }
    return true;
  }

  /** Returns a running lane's next turn, or ends the lane. */
  private synchronized @Nullable Waiting head(Lane lane) {
    if (lane.turns.isEmpty()) {
      lanes.remove(lane.owner, lane);
      lane.isRunning = false;
      notifyAll();
    }
    return lane.turns.peek();
  }

  private synchronized boolean remove(Lane lane, Waiting waiting) {
    boolean wasThere = lane.turns.remove(waiting);
    if (wasThere) {
      size--;
      chars -= waiting.chars();
    }
    return wasThere;
  }

  private boolean pause(Lane lane, EngramException cause) {
    List<Waiting> waiting;
    synchronized (this) {
      Duration longest = cause.isRetryable() ? LONGEST_PAUSE : LONGEST_PERMANENT_PAUSE;
      lane.pause = Collections.min(List.of(lane.pause.multipliedBy(2).plus(TICK), longest));
      lane.dueAt = System.nanoTime() + lane.pause.toNanos();
      lane.isRunning = false;
      waiting = List.copyOf(lane.turns);
      notifyAll();
    }
    breaker.startProbe();
    waiting.forEach(each -> tellQueued(each, cause));
    tickLater();
    return false;
  }

  private void tellQueued(Waiting waiting, EngramException cause) {
    if (!waiting.outcome().isDone()) {
      writer.reportQueued(waiting.turn(), cause);
      waiting.outcome().completeExceptionally(cause);
    }
  }

  private void lose(Waiting waiting, Throwable cause) {
    writer.reportLost(waiting.turn(), cause);
    waiting.outcome().completeExceptionally(cause);
  }

  private synchronized void tickLater() {
    if (!isTicking && !isClosed && !lanes.isEmpty()) {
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
    while (lane != null && (drain(lane) || !breaker.isOpen())) {
      lane = nextDue(false);
    }
    return true;
  }

  private synchronized void retried(Lane first, @Nullable Throwable refused) {
    if (refused != null) {
      first.isRunning = false;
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
    for (Lane lane : lanes.values()) {
      if (!lane.isRunning && System.nanoTime() - lane.dueAt >= 0) {
        lane.isRunning = true;
        retryThreads += forNewThread ? 1 : 0;
        return lane;
      }
    }
    return null;
  }

  /** Drops the newest turns of the owners with the most, so that one cannot crowd out the rest. */
  @GuardedBy("this")
  private List<Waiting> overflow() {
    List<Waiting> dropped = new ArrayList<>();
    while (size > MAX_TURNS || (chars > MAX_CHARS && size > 1)) {
      Lane longest =
          lanes.values().stream()
              .reduce((a, b) -> a.turns.size() > b.turns.size() ? a : b)
              .orElseThrow();
      Waiting last = longest.turns.removeLast();
      size--;
      chars -= last.chars();
      dropped.add(last);
      if (longest.turns.isEmpty() && !longest.isRunning) {
        lanes.remove(longest.owner);
      }
    }
    return dropped;
  }

  @GuardedBy("this")
  private List<Waiting> removeAll() {
    List<Waiting> all = lanes.values().stream().flatMap(lane -> lane.turns.stream()).toList();
    lanes.values().forEach(lane -> lane.turns.clear());
    lanes.clear();
    size = 0;
    chars = 0;
    return all;
  }

  private static long charsOf(CompletedTurn turn) {
    return turn.episodes().stream().mapToLong(episode -> episode.text().length()).sum()
        + turn.window().messages().stream().mapToLong(WindowMessage::length).sum();
  }
}
