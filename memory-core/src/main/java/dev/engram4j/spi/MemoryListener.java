package dev.engram4j.spi;

import java.time.Duration;

/**
 * Hears what the memory does, for metrics. No event carries users' text. Methods are called on many
 * threads and should be quick. What they throw is logged and ignored, and a listener that hangs is
 * not waited for and misses events.
 */
public interface MemoryListener {
  /** A recall finished. */
  default void recalled(int facts, int episodes, int tokens, Duration took) {}

  /** A turn was stored. */
  default void recorded(int episodes, Duration took) {}

  /** A chat went on without memory. */
  default void recallSkipped(Throwable cause) {}

  /** A recall went on without the embedder, a shared space or the reranker. */
  default void recallDegraded(Throwable cause) {}

  /** A chat's turn could not be recorded at once, and is queued to be tried again. */
  default void turnQueued(Throwable cause) {}

  /**
   * A chat's turn will never be recorded: the queue overflowed, the memory closed, or the turn was
   * refused or {@linkplain dev.engram4j.EngramBuilder#failTurns failed its chat}.
   */
  default void turnLost(Throwable cause) {}

  /**
   * The store no longer has commits of one owner that it had acknowledged, as after a failover or a
   * restore. The memory goes on from what the store has.
   */
  default void storeLostWrites() {}

  /** A model was called for facts and notes, or for a summary. */
  default void modelCalled(int inputTokens, int outputTokens) {}

  /** A model has taken notes on so many past messages of one owner, who has so many left. */
  default void historyRead(int messages, int left) {}

  /** Background work failed. */
  default void backgroundFailed(Throwable cause) {}
}
