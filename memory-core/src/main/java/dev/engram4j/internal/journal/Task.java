package dev.engram4j.internal.journal;

import java.time.Duration;
import java.util.Optional;

/**
 * Background work for one owner. What is to be done follows from the journal, so it resumes
 * whenever the owner loads, and a crash only delays it.
 */
public interface Task {
  /** There is nothing more to do until the journal changes. */
  Optional<Duration> DONE = Optional.empty();

  /** There is more to do right away. */
  Optional<Duration> AGAIN = Optional.of(Duration.ZERO);

  /** How long a task may put its work off. */
  enum Urgency {
    /** It yields to live turns, and may wait for a fuller batch. */
    LEISURELY,
    /** The memory is closing: it does what is quick, or would otherwise be lost. */
    CLOSING,
    /** A caller is waiting for it. */
    FLUSHING
  }

  /** Returns whether there may be work. This is asked after every commit, so it must be cheap. */
  boolean isPending(OwnerJournal journal);

  /**
   * Returns whether the work must be done even for an owner that has left the cache. Other work
   * waits until that owner is back.
   */
  default boolean isOwed() {
    return true;
  }

  /** Returns how many owners are worked on at once. More are if those are slow. */
  default int threads() {
    return 1;
  }

  /** Does a bounded piece of the work on a fresh view, and returns how soon to come back. */
  Optional<Duration> step(OwnerJournal journal, Urgency urgency);
}
