package dev.engram4j.internal.chat;

import dev.engram4j.EngramException;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.support.CircuitBreaker;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.spi.store.Store;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How long a chat waits for memory, and what happens then. Unless turns are set to fail, the chat
 * goes on without the store, and while the store is down it does not wait at all. Thread-safe.
 */
final class Deadline {
  private static final Logger log = LoggerFactory.getLogger(Deadline.class);

  private final Duration length;
  private final boolean failsTurns;
  private final Workers workers;
  private final CircuitBreaker breaker;

  Deadline(Duration length, boolean failsTurns, Store store, Workers workers, Runnable onReturn) {
    this.length = length;
    this.failsTurns = failsTurns;
    this.workers = workers;
    this.breaker =
        new CircuitBreaker(
            "The store " + store.location(),
            length,
            workers.background(),
            () -> store.read(Manifest.JOURNAL, 1, 1));
    breaker.onReturn(onReturn);
  }

  Duration length() {
    return length;
  }

  boolean failsTurns() {
    return failsTurns;
  }

  Workers workers() {
    return workers;
  }

  CircuitBreaker breaker() {
    return breaker;
  }

  /** Returns whether a turn leaves the store alone, because it is known to be down. */
  boolean skipsStore() {
    return !failsTurns && breaker.isOpen();
  }

  /** Returns the result of some work on the store, unless that fails or is late. */
  <T> Optional<T> attempt(Supplier<T> work) {
    if (skipsStore()) {
      return Optional.empty();
    }
    CompletableFuture<T> done = workers.submit(work);
    Workers.await(done, length.toNanos());
    return failsTurns || hasSucceeded(done) ? Optional.of(resultOf(done)) : Optional.empty();
  }

  /** Returns the result of work that has been waited for. Throws if it has failed or not ended. */
  <T> T resultOf(CompletableFuture<T> work) {
    if (!work.isDone()) {
      throw EngramException.retryable(
          "Memory did not answer within the deadline of " + length.toMillis() + " ms.", null);
    }
    return Workers.join(work);
  }

  static boolean hasSucceeded(CompletableFuture<?> work) {
    return work.isDone() && !work.isCompletedExceptionally();
  }

  /** Logs what a chat goes on without. Only a failure that is not our own needs a stack trace. */
  static void warn(String what, Throwable cause) {
    if (cause instanceof EngramException) {
      log.warn("{} {}", what, cause.getMessage());
    } else {
      log.warn("{}", what, cause);
    }
  }
}
