package dev.engram4j.internal.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramException;
import dev.engram4j.Turn;
import dev.engram4j.internal.admin.RecentMerges;
import dev.engram4j.internal.erase.Horizons;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.Workers;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Stores turns by the deadline. One that is late or fails waits in the queue, unless turns are set
 * to fail. Thread-safe.
 */
final class TurnWriter {
  private final Access online;
  private final Horizons horizons;
  private final RecentMerges merges;
  private final Deadline deadline;
  private final Listeners listeners;
  private final TurnQueue queue;
  private final AtomicLong lostTurns = new AtomicLong();

  TurnWriter(
      Access online, Horizons horizons, RecentMerges merges, Deadline deadline, Settings settings) {
    this.merges = merges;
    this.online = online;
    this.horizons = horizons;
    this.deadline = deadline;
    this.listeners = settings.listeners();
    this.queue = new TurnQueue(this, deadline, settings.clock(), settings.callLimit());
  }

  /** Returns the stored turn, or nothing if it is not stored yet or is lost. */
  Optional<Turn> storeByDeadline(CompletedTurn given) {
    CompletedTurn turn = followingMerge(given);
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

  /** Stores a turn on this thread, after those that wait, and throws if that fails. */
  Turn store(CompletedTurn given) {
    CompletedTurn turn = followingMerge(given);
    online.owners().settled(turn.scope());
    return store(
        turn,
        new Recorder.Delivery(
            Optional.of(turn.since()), Optional.empty(), OptionalLong.empty(), turn.isPart()));
  }

  Turn store(WaitingTurn waiting) {
    if (waiting.outcome.isDone()) {
      horizons.catchUp();
    }
    return store(
        waiting.turn, waiting.attempt(online.owners().now(waiting.turn.scope()).sequence()));
  }

  private Turn store(CompletedTurn turn, Recorder.Delivery delivery) {
    // The erasure of a tenant, or a purge, leaves no marker with an owner that has nothing to take.
    if (turn.scope().tenant().isPresent() && turn.since().sequence() == 0) {
      horizons.catchUp();
    }
    if (turn.isListed()) {
      online.windows().listById(turn.scope());
    }
    return turn.writeTo(online, delivery);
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

  /**
   * Moves a turn whose owner was merged while it was under way, unless an erasure may have stopped
   * it.
   */
  private CompletedTurn followingMerge(CompletedTurn turn) {
    Instant began = turn.since().time();
    return merges
        .targetOf(turn.scope(), began)
        .filter(any -> !online.owners().now(turn.scope()).erasedAt().isAfter(began))
        .map(turn::movedTo)
        .orElse(turn);
  }

  /** A turn whose chat fails with it is not queued, since the application may send it again. */
  private CompletableFuture<Turn> storeOnce(CompletedTurn turn) {
    return deadline
        .workers()
        .submit(() -> store(turn))
        .whenComplete(
            (stored, failure) -> {
              if (failure != null) {
                boolean isWrapped = failure instanceof CompletionException;
                reportLost(turn, isWrapped ? requireNonNull(failure.getCause()) : failure);
              }
            });
  }
}
