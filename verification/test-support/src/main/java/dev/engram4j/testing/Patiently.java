package dev.engram4j.testing;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits so long that only a hang fails a test, and never a slow machine. */
public final class Patiently {
  /** The limit on anything that a test expects to happen. */
  public static final Duration LIMIT = Duration.ofMinutes(1);

  private Patiently() {}

  /** Starts a wait for a condition, which is checked at once and then often. */
  public static ConditionFactory await() {
    return Awaitility.await()
        .atMost(LIMIT)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20));
  }
}
