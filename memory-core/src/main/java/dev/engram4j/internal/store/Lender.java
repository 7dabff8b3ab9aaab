package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * Waits for a pool's connections on threads of its own. JDBC has no timeout for one such wait, and
 * this lets a caller give up. It also keeps the caller's transaction, which frameworks bind to the
 * thread, away from memory's writes.
 */
final class Lender implements AutoCloseable {
  private static final int THREADS = 8;

  /** A pool of connections. */
  @FunctionalInterface
  interface Supply {
    /** Takes a connection, however long that lasts. */
    BorrowedConnection borrow() throws SQLException;

    /** Closes the pool, if it is ours. */
    default void close() {}
  }

  private final Supply supply;

  // The queue holds one task for each caller that is waiting, and so needs no bound of its own.
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS, THREADS, 10, SECONDS, new LinkedBlockingQueue<>(), Lender::daemon);

  Lender(Supply supply) {
    this.supply = supply;
    threads.allowCoreThreadTimeOut(true);
  }

  /** Starts to answer a request. Cancelling the result withdraws it. */
  Future<?> serve(ConnectionRequest request) throws SQLException {
    FutureTask<?> task =
        new FutureTask<>(() -> answer(request), true) {
          @Override
          protected void done() {
            if (isCancelled()) {
              threads.remove(this);
            }
          }
        };
    try {
      threads.execute(task);
      return task;
    } catch (RejectedExecutionException e) {
      throw new SQLException("The store was closed", e);
    }
  }

  private void answer(ConnectionRequest request) {
    try {
      request.offer(supply.borrow());
    } catch (SQLException e) {
      request.refuse(e);
    } catch (RuntimeException e) {
      request.refuse(new SQLException("The DataSource threw " + e, e));
    }
  }

  @Override
  public void close() {
    threads.shutdown();
    supply.close();
  }

  private static Thread daemon(Runnable task) {
    // An inheritable thread-local could carry the first caller's transaction over.
    Thread thread = new Thread(null, task, "engram4j-connections", 0, false);
    thread.setDaemon(true);
    return thread;
  }
}
