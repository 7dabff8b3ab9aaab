package dev.engram4j.internal.support;

import dev.engram4j.EngramException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets turns skip a part that is down, instead of each waiting for it. A late or failed call may
 * only concern one owner or one text, so it merely starts a probe: a small call of the part itself,
 * repeated until it succeeds. The breaker is open while that has failed or is overdue.
 */
public final class CircuitBreaker {
  private static final Logger log = LoggerFactory.getLogger(CircuitBreaker.class);
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;

  private final String part;
  private final Duration grace;
  private final Executor executor;
  private final Runnable probe;
  private final AtomicBoolean probing = new AtomicBoolean();

  private volatile long opensAt;
  private volatile Runnable onReturn = () -> {};

  /**
   * Makes a closed breaker.
   *
   * @param part starts the lines in the log, as in "The store at ..."
   * @param grace how long a probe may take before the part counts as down
   */
  public CircuitBreaker(String part, Duration grace, Executor executor, Runnable probe) {
    this.part = part;
    this.grace = grace;
    this.executor = executor;
    this.probe = probe;
  }

  /** Sets what to run each time that the part answers again after a failed probe. */
  public void onReturn(Runnable action) {
    onReturn = action;
  }

  public boolean isOpen() {
    return probing.get() && System.nanoTime() - opensAt >= 0;
  }

  /** Starts probing, unless that is under way. */
  public synchronized void startProbe() {
    if (!probing.get()) {
      opensAt = System.nanoTime() + grace.toNanos();
      probing.set(true);
      try {
        executor.execute(this::probeUntilAnswered);
      } catch (RejectedExecutionException closed) {
        probing.set(false);
      }
    }
  }

  private void probeUntilAnswered() {
    try {
      boolean failed = false;
      for (long pause = FIRST_PAUSE_MILLIS;
          !answers(failed);
          pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
        failed = true;
        opensAt = System.nanoTime();
        Thread.sleep(pause);
      }
      if (failed) {
        log.info("{} answers again.", part);
        onReturn.run();
      }
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    } finally {
      probing.set(false);
    }
  }

  private boolean answers(boolean failedBefore) {
    try {
      probe.run();
      return true;
    } catch (EngramException e) {
      if (!failedBefore && !Thread.currentThread().isInterrupted()) {
        log.warn("{} is down; chats go on without it until it answers. {}", part, e.getMessage());
      }
      return false;
    }
  }
}
