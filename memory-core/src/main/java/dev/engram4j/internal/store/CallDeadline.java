package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;

/** The end of one call's store timeout, which all of its waits and attempts share. */
record CallDeadline(Duration timeout, long end) {
  static CallDeadline after(Duration timeout) {
    return new CallDeadline(timeout, System.nanoTime() + timeout.toNanos());
  }

  boolean hasPassed() {
    return nanosLeft() <= 0;
  }

  /** Returns the time left, which is negative once the deadline has passed. */
  long nanosLeft() {
    return end - System.nanoTime();
  }

  /** Returns the time left, rounded up and at least 1, since drivers take 0 for "no limit". */
  int millisLeft() {
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, NANOSECONDS.toMillis(nanosLeft()) + 1));
  }

  /** Returns the whole timeout, for an error's message. */
  @Override
  public String toString() {
    return timeout.toMillis() + " ms";
  }
}
