package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Empties SQLite's write-ahead log, where older copies of erased pages stay.
 *
 * <p>That needs every reader of the log to finish, and SQLite keeps all writers out while it waits
 * for them. So we let it wait only briefly, and not at all for a reader that is known to be stuck.
 * Between tries the writing connection is free.
 */
final class WriteAheadLog {
  private static final int READER_WAIT_MILLIS = 50;
  private static final long PAUSE_MILLIS = 20;

  /** How many pages the log has, and how many of those are now in the database's own file. */
  private record Checkpoint(boolean blocked, long pages, long copied) {
    static Checkpoint run(Session session, String mode) throws SQLException {
      return session
          .query(
              "PRAGMA wal_checkpoint(" + mode + ")",
              row -> new Checkpoint(row.getBoolean(1), row.getLong(2), row.getLong(3)))
          .get(0);
    }
  }

  private final Sqlite.Sessions writer;

  /** Erasures take turns, so that a write never queues behind more than one of their tries. */
  private final Lock emptying = new ReentrantLock(true);

  @GuardedBy("emptying")
  private long copiedBefore = -1;

  /**
   * Takes the connection that writes. Checkpoints on another would expose even a single process to
   * the {@link WalResetBug}.
   */
  WriteAheadLog(Sqlite.Sessions writer) {
    this.writer = writer;
  }

  void empty(CallDeadline deadline) throws SQLException {
    try {
      if (!emptying.tryLock(deadline.nanosLeft(), NANOSECONDS)) {
        throw keptOpen(deadline);
      }
      try {
        while (!tryToEmpty(deadline)) {
          if (deadline.millisLeft() <= PAUSE_MILLIS) {
            throw keptOpen(deadline);
          }
          Thread.sleep(PAUSE_MILLIS);
        }
      } finally {
        emptying.unlock();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLTimeoutException("Interrupted while waiting for the write-ahead log", e);
    }
  }

  @GuardedBy("emptying")
  private boolean tryToEmpty(CallDeadline deadline) throws SQLException {
    // A passive checkpoint waits for nobody, and copies as far as the oldest reader lets it.
    Checkpoint passive = writer.use(deadline, session -> Checkpoint.run(session, "PASSIVE"));
    boolean readerIsStuck = passive.copied() < passive.pages() && passive.copied() == copiedBefore;
    copiedBefore = passive.copied();
    return !readerIsStuck
        && writer.use(
            deadline,
            session -> {
              Sqlite.waitForLocks(session, Math.min(READER_WAIT_MILLIS, deadline.millisLeft()));
              return !Checkpoint.run(session, "TRUNCATE").blocked();
            });
  }

  private static SQLException keptOpen(CallDeadline deadline) {
    return new SQLTimeoutException(
        "Another connection kept the write-ahead log open for " + deadline);
  }
}
