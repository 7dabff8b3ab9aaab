package dev.engram4j.minilm;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/**
 * Shares the cores between runs of the model. Foreground runs, which a caller waits for, go in
 * order of arrival. A background run starts only while cores are free, and is aborted and retried
 * when foreground runs need them. Thread priorities would be simpler, but the JVM ignores them on
 * Linux.
 */
final class InferenceScheduler {
  /** Aborts the background run, and any that starts before the brake is released. */
  interface Brake {
    void set(boolean applied);
  }

  private final Semaphore cores;

  /** How many foreground runs it takes to occupy all cores. */
  private final int saturation;

  private final Brake brake;

  /** The foreground runs that are running or queued. */
  @GuardedBy("this")
  private int foregroundRuns;

  @GuardedBy("this")
  private boolean inBackground;

  InferenceScheduler(int cores, int threadsEach, Brake brake) {
    this.cores = new Semaphore(cores, true);
    this.saturation = Math.max(1, cores / threadsEach);
    this.brake = brake;
  }

  /** Runs inference as soon as a core is free, aborting a background run if need be. */
  <T> T runInForeground(Supplier<T> run) {
    enterForeground();
    cores.acquireUninterruptibly();
    try {
      return run.get();
    } finally {
      cores.release();
      leaveForeground();
    }
  }

  /**
   * Repeats a background run until it is not broken off.
   *
   * @param run returns nothing if the brake ended it
   * @param deadline by {@link System#nanoTime}
   * @return nothing if there was no room by the deadline, or the thread is interrupted
   */
  <T> Optional<T> runInBackground(Supplier<Optional<T>> run, long deadline) {
    Optional<T> result = Optional.empty();
    while (result.isEmpty() && enterBackground(deadline)) {
      try {
        result = run.get();
      } finally {
        leaveBackground();
      }
    }
    return result;
  }

  private synchronized void enterForeground() {
    if (++foregroundRuns >= saturation && inBackground) {
      brake.set(true);
    }
  }

  private synchronized void leaveForeground() {
    if (foregroundRuns-- == saturation) {
      notifyAll();
    }
  }

  private synchronized boolean enterBackground(long deadline) {
    try {
      for (long left = deadline - System.nanoTime();
          left > 0;
          left = deadline - System.nanoTime()) {
        if (!inBackground && foregroundRuns < saturation) {
          brake.set(false);
          inBackground = true;
          return true;
        }
        NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return false;
  }

  private synchronized void leaveBackground() {
    inBackground = false;
    notifyAll();
  }
}
