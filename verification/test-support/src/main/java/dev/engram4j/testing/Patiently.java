package dev.engram4j.testing;

import dev.engram4j.EngramException;
import java.time.Duration;
import java.util.concurrent.Callable;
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

  /**
   * Repeats a call whose timeout is short, because a test wants to see it expire, until it is in
   * time.
   */
  public static <T> T retry(Callable<T> call) {
    return await()
        .pollInSameThread()
        .ignoreExceptionsMatching(
            e -> e instanceof EngramException failure && failure.isRetryable())
        .until(call, result -> true);
  }
}
