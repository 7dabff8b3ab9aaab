package dev.engram4j.internal.embed;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.support.CircuitBreaker;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * The embedder as a recall uses it: by a deadline, and not at all while it is down. Deadlines are
 * values of {@link System#nanoTime}.
 */
public final class QueryEmbedder {
  private static final Duration FIRST_PROBE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PROBE = Duration.ofMinutes(2);

  private final Embeddings embeddings;
  private final Calibrator calibrator;
  private final Executor executor;
  private final CircuitBreaker breaker;

  private volatile Duration probePatience = FIRST_PROBE;

  @GuardedBy("this")
  private CompletableFuture<Calibration> calibrating =
      CompletableFuture.completedFuture(Calibration.ofWords());

  /** Takes how long a probe may take before the embedder counts as down. */
  public QueryEmbedder(
      Embeddings embeddings, Calibrator calibrator, Duration grace, Executor executor) {
    this.embeddings = embeddings;
    this.calibrator = calibrator;
    this.executor = executor;
    this.breaker = new CircuitBreaker(embeddings.name(), grace, executor, this::probe);
  }

  public Embeddings embeddings() {
    return embeddings;
  }

  /**
   * Embeds a text, and keeps its vectors for a while.
   *
   * @throws EngramException if the embedder is down, fails or is late
   */
  public Vectors embed(
      MemoryScope owner, Role role, String text, long deadline, boolean evenIfDown) {
    Optional<Vectors> kept = embeddings.kept(owner, role, text);
    if (kept.isPresent()) {
      return kept.get();
    }
    Duration patience = Duration.ofNanos(deadline - System.nanoTime());
    if ((breaker.isOpen() && !evenIfDown) || patience.isNegative()) {
      String why = patience.isNegative() ? " was not asked, for lack of time." : " is down.";
      throw EngramException.retryable(embeddings.name() + why, null);
    }
    try {
      return embeddings.embedAndKeep(owner, role, text, patience);
    } catch (EngramException e) {
      breaker.startProbe();
      throw e;
    }
  }

  /** Returns the calibration, or the one for words alone while it is still being fitted. */
  public Calibration calibration(long deadline) {
    return calibrator
        .known()
        .orElseGet(() -> awaitCalibration(breaker.isOpen() ? 0 : deadline - System.nanoTime()));
  }

  private Calibration awaitCalibration(long nanos) {
    try {
      return calibrating().get(nanos, NANOSECONDS);
    } catch (ExecutionException | TimeoutException | RejectedExecutionException e) {
      return Calibration.ofWords();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Calibration.ofWords();
    }
  }

  private synchronized CompletableFuture<Calibration> calibrating() {
    if (calibrating.isDone()) {
      calibrating = CompletableFuture.supplyAsync(calibrator, executor);
    }
    return calibrating;
  }

  /**
   * A probe that hangs may keep its thread for good. So each waits longer, which slows that loss.
   */
  private void probe() {
    Duration patience = probePatience;
    probePatience = Collections.min(List.of(patience.multipliedBy(2), LONGEST_PROBE));
    var unused = embeddings.embedNow("probe", patience);
    probePatience = FIRST_PROBE;
  }
}
