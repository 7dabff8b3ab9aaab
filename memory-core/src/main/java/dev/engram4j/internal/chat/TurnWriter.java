package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramException;
import dev.engram4j.Turn;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.Workers;
import java.time.Clock;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stores turns by the deadline. One that is late or fails waits in the queue, unless turns are set
 * to fail. Thread-safe.
 */
final class TurnWriter {
  private final Recorder recorder;
  private final StoredWindows windows;
  private final Deadline deadline;
  private final Listeners listeners;
  private final TurnQueue queue;
  private final AtomicLong lostTurns = new AtomicLong();

  TurnWriter(
      Recorder recorder,
      StoredWindows windows,
      Deadline deadline,
      Listeners listeners,
      Clock clock) {
    this.recorder = recorder;
    this.windows = windows;
    this.deadline = deadline;
    this.listeners = listeners;
    this.queue = new TurnQueue(this, deadline.workers(), deadline.breaker(), clock);
  }

  /** Returns the stored turn, or nothing if it is not stored yet or is lost. */
  Optional<Turn> storeByDeadline(CompletedTurn turn) {
    CompletableFuture<Turn> written = deadline.failsTurns() ? storeOnce(turn) : queue.add(turn);
    try {
      Workers.await(written, deadline.length().toNanos());
      return Optional.of(deadline.resultOf(written));
    } catch (RuntimeException e) {
      if (deadline.failsTurns()) {
        throw e;
      }
      if (!written.isDone()) {
        deadline.breaker().startProbe();
        Deadline.warn("A turn of " + turn.scope() + " is still being recorded.", e);
      }
      return Optional.empty();
    }
  }

  /**
   * Stores a turn on this thread, and throws if that fails.
   *
   * @param firstTried when the turn arrived, if an earlier attempt has failed
   */
  Turn store(CompletedTurn turn, Optional<Instant> firstTried) {
    if (turn.isListed()) {
      windows.listById(turn.scope());
    }
    var delivery = new Recorder.Delivery(Optional.of(turn.since()), firstTried, turn.isPart());
    return recorder.record(turn.scope(), turn.episodes(), turn.key(), turn.window(), delivery);
  }

  TurnQueue queue() {
    return queue;
  }

  void reportQueued(CompletedTurn turn, EngramException cause) {
    if (!deadline.breaker().isOpen()) {
      Deadline.warn("A turn of " + turn.scope() + " is queued, to be recorded later.", cause);
    }
    listeners.tell(listener -> listener.turnQueued(cause));
  }

  void reportLost(CompletedTurn turn, Throwable cause) {
    long count = lostTurns.incrementAndGet();
    Deadline.warn(
        "A turn of " + turn.scope() + " could not be recorded (" + count + " so far).", cause);
    listeners.tell(listener -> listener.turnLost(cause));
  }

  /** A turn whose chat fails with it is not queued, since the application may send it again. */
  private CompletableFuture<Turn> storeOnce(CompletedTurn turn) {
    return deadline
        .workers()
        .submit(() -> store(turn, Optional.empty()))
        .whenComplete(
            (stored, failure) -> {
              if (failure != null) {
                boolean isWrapped = failure instanceof CompletionException;
                reportLost(turn, isWrapped ? requireNonNull(failure.getCause()) : failure);
              }
            });
  }
}
