package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * One caller's wait for a connection from any of several lenders. The first to come is the
 * caller's, and any other goes straight back to its pool.
 */
final class ConnectionRequest implements AutoCloseable {
  /** Only the caller's thread touches this. */
  private final List<Future<?>> sent = new ArrayList<>();

  @GuardedBy("this")
  private final List<SQLException> refusals = new ArrayList<>();

  @GuardedBy("this")
  private @Nullable BorrowedConnection offered;

  @GuardedBy("this")
  private boolean wanted = true;

  void sendTo(Lender lender) throws SQLException {
    sent.add(lender.serve(this));
  }

  /** Takes a lender's connection, or gives it back if it is too late. */
  void offer(BorrowedConnection connection) throws SQLException {
    synchronized (this) {
      if (wanted) {
        wanted = false;
        offered = connection;
        notifyAll();
        return;
      }
    }
    connection.close();
  }

  synchronized void refuse(SQLException reason) {
    refusals.add(reason);
    notifyAll();
  }

  /** Returns whether, in the time given, a connection came or every lender refused. */
  synchronized boolean awaitAnswer(long nanos) throws SQLException {
    long end = System.nanoTime() + nanos;
    try {
      while (offered == null && refusals.size() < sent.size()) {
        long left = end - System.nanoTime();
        if (left <= 0) {
          return false;
        }
        NANOSECONDS.timedWait(this, left);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new SQLTimeoutException("Interrupted while waiting for a connection", e);
    }
  }

  /** Returns the first connection to come, which the caller must close. */
  synchronized BorrowedConnection take(CallDeadline deadline) throws SQLException {
    boolean answered = awaitAnswer(deadline.nanosLeft());
    BorrowedConnection connection = offered;
    if (connection != null) {
      offered = null;
      return connection;
    }
    if (answered) {
      throw refusals.get(0);
    }
    if (refusals.isEmpty()) {
      throw new SQLTimeoutException(
          "The application's pool lent no connection in "
              + deadline
              + ". Transactions that wait for memory may hold them all: give memory the database's"
              + " URL, or a pool of its own.");
    }
    SQLException refusal = refusals.get(0);
    throw new SQLTimeoutException(
        "The application's pool lent no connection in "
            + deadline
            + ", and none could be opened beside it: "
            + (refusal.getCause() instanceof SQLException cause ? cause : refusal).getMessage(),
        refusal);
  }

  /** Withdraws the request from the lenders that have not answered. */
  @Override
  public void close() throws SQLException {
    BorrowedConnection untaken;
    synchronized (this) {
      wanted = false;
      untaken = offered;
      offered = null;
    }
    sent.forEach(task -> task.cancel(true));
    if (untaken != null) {
      untaken.close();
    }
  }
}
