package dev.engram4j.internal.memory;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Workers;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/**
 * How long a recall waits for what it can do without, as values of {@link System#nanoTime}.
 *
 * @param end when nobody waits for the recall any more
 * @param isStrict whether it fails instead of going without
 */
public record Patience(
    long forEmbedder, long forSpaces, long forReranker, OptionalLong end, boolean isStrict) {
  private static final Duration WITHOUT_DEADLINE = Duration.ofMinutes(2);

  /** The most that a turn sets aside for its block once it has given up on a model. */
  private static final Duration RESERVE = Duration.ofMillis(150);

  /**
   * Returns the patience of a turn that starts now. A strict one leaves the deadline to its caller,
   * except for the reranker, which it can do without.
   */
  public static Patience ofTurn(Duration deadline, boolean isStrict) {
    long forBlock = Math.min(RESERVE.toNanos(), deadline.toNanos() / 4);
    long reserve = isStrict ? 0 : forBlock;
    long end = System.nanoTime() + deadline.toNanos();
    return new Patience(
        end - reserve, end - reserve / 2, end - forBlock, OptionalLong.of(end), isStrict);
  }

  /** Returns the patience of a call that has no deadline. */
  static Patience ofCall(boolean isStrict) {
    long now = System.nanoTime();
    return new Patience(
        now + WITHOUT_DEADLINE.toNanos() / 2,
        now + WITHOUT_DEADLINE.toNanos(),
        now + WITHOUT_DEADLINE.toNanos(),
        OptionalLong.empty(),
        isStrict);
  }

  /**
   * Waits for vectors that are being fetched, and returns whether they came. A turn waits as long
   * as it would for the embedder, and any other call to the end.
   */
  boolean outlasts(CompletableFuture<Boolean> fetching) {
    if (end.isPresent()) {
      Workers.await(fetching, forEmbedder - System.nanoTime());
    }
    return (end.isEmpty() || fetching.isDone()) && Workers.join(fetching);
  }

  /** Returns this for vectors that are worth all the time that there is. */
  Patience utmost() {
    return new Patience(forSpaces, forSpaces, forReranker, end, isStrict);
  }

  boolean isOfTurn() {
    return end.isPresent();
  }

  /** Ends a recall whose turn has gone on without it. */
  void requireTimeLeft() {
    if (end.isPresent() && System.nanoTime() - end.getAsLong() > 0) {
      throw EngramException.retryable("Memory did not answer within the turn's deadline.", null);
    }
  }
}
