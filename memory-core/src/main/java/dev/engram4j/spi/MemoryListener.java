package dev.engram4j.spi;

import java.time.Duration;

/**
 * Hears what the memory does, for metrics. No event carries users' text. Methods are called on many
 * threads and should be quick; what they throw is logged and ignored.
 */
public interface MemoryListener {
  /** A recall finished. */
  default void recalled(int facts, int episodes, int tokens, Duration took) {}

  /** A turn was stored. */
  default void recorded(int episodes, Duration took) {}

  /** A chat went on without memory. */
  default void recallSkipped(Throwable cause) {}

  /** A chat's turn could not be recorded. */
  default void turnLost(Throwable cause) {}

  /** A model was called for extraction or a summary. */
  default void modelCalled(int inputTokens, int outputTokens) {}

  /** Background work failed. */
  default void backgroundFailed(Throwable cause) {}
}
