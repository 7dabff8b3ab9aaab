package dev.engram4j.internal.background;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Counts the recalls that users are waiting for, so that background work can let them go first. */
public final class LiveTurns {
  private static final Duration PAUSE = Duration.ofMillis(1);

  /** Under constant load the background must still get on. */
  private static final int MAX_PAUSES = 50;

  private final AtomicInteger running = new AtomicInteger();

  public <T> T during(Supplier<T> turn) {
    running.incrementAndGet();
    try {
      return turn.get();
    } finally {
      running.decrementAndGet();
    }
  }

  void yieldTo() {
    for (int i = 0; i < MAX_PAUSES && running.get() > 0; i++) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
