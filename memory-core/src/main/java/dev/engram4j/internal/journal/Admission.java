package dev.engram4j.internal.journal;

import dev.engram4j.EngramException;
import java.util.concurrent.Semaphore;

/**
 * Bounds the heap that long journals take while they load, which is before the cache can weigh
 * them. Short journals need no admission. Thread-safe.
 */
final class Admission {
  private static final int UNIT_BYTES = 1_024;

  /** A state's search index, and what it takes to build both, as a multiple of the state. */
  private static final int WITH_INDEX = 3;

  private final int all;

  /** Not fair, so that a small load may pass a large one that waits. */
  private final Semaphore free;

  Admission(long bytes) {
    all = (int) Math.max(4, Math.min(Integer.MAX_VALUE, bytes / UNIT_BYTES));
    free = new Semaphore(all);
  }

  /** Returns whether any load waits for room. */
  boolean isCrowded() {
    return free.hasQueuedThreads();
  }

  /** Returns a ticket that holds nothing yet. */
  Ticket ticket() {
    return new Ticket();
  }

  /** One load's share. Not thread-safe. */
  final class Ticket implements AutoCloseable {
    private int held;

    /** Waits for the room of a journal whose size nothing tells. */
    void admitUnknown() {
      admit(Long.MAX_VALUE);
    }

    /** Waits for the room of a state of this weight, unless this ticket has been admitted. */
    void admit(long stateBytes) {
      if (held == 0) {
        // The largest leaves some room, or it would hold up every other load.
        int units = (int) Math.min(all * 3L / 4, 1 + stateBytes / UNIT_BYTES * WITH_INDEX);
        try {
          free.acquire(units);
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
          throw EngramException.retryable("Interrupted while waiting to load an owner.", e);
        }
        held = units;
      }
    }

    @Override
    public void close() {
      free.release(held);
      held = 0;
    }
  }
}
