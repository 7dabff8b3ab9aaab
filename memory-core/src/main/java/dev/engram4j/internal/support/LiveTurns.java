package dev.engram4j.internal.support;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * Counts the recalls that users are waiting for, so that work which can wait lets them go first.
 */
public final class LiveTurns {
  private static final Duration PAUSE = Duration.ofMillis(2);

  /** Under constant load the background must still get on. */
  private static final int MAX_PAUSES = 25;

  private final AtomicInteger running = new AtomicInteger();
  private final int cores;

  public LiveTurns(int cores) {
    this.cores = cores;
  }

  public <T> T during(Supplier<T> recall) {
    running.incrementAndGet();
    try {
      return recall.get();
    } finally {
      running.decrementAndGet();
    }
  }

  /**
   * Returns whether recalls are queueing for the cores, so that each should do the least it can.
   */
  public boolean areCrowded() {
    return running.get() > 2 * cores;
  }

  /** Waits a little, while recalls could use half of the cores. */
  public void yieldTo() {
    for (int i = 0; i < MAX_PAUSES && 2 * running.get() >= cores; i++) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
