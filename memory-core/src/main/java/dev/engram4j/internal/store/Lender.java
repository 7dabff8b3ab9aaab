package dev.engram4j.internal.store;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.engram4j.internal.support.Daemons;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;

/**
 * Waits for a pool's connections on threads of its own. JDBC has no timeout for one such wait, and
 * this lets a caller give up. It also keeps the caller's transaction, which frameworks bind to the
 * thread, away from memory's writes.
 */
final class Lender implements SessionPool.Connector, AutoCloseable {
  private static final int THREADS = 8;

  private final SessionPool.Connector pool;
  private final String advice;
  private final Runnable closePool;

  // The queue holds one task for each caller that is waiting, and so needs no bound of its own.
  private final ThreadPoolExecutor threads =
      new ThreadPoolExecutor(
          THREADS, THREADS, 10, SECONDS, new LinkedBlockingQueue<>(), Daemons.named("connections"));

  /** Lends from a pool that stays open. */
  Lender(SessionPool.Connector pool, String advice) {
    this(pool, advice, () -> {});
  }

  /** Takes the advice that ends the error of a caller who got no connection in time. */
  Lender(SessionPool.Connector pool, String advice, Runnable closePool) {
    this.pool = pool;
    this.advice = advice;
    this.closePool = closePool;
    threads.allowCoreThreadTimeOut(true);
  }

  @Override
  public Session connect(CallDeadline deadline) throws SQLException {
    CompletableFuture<Session> lent = new CompletableFuture<>();
    FutureTask<?> borrowing = new FutureTask<>(() -> borrow(lent, deadline));
    try {
      threads.execute(borrowing);
      return lent.get(deadline.nanosLeft(), NANOSECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SQLException refusal
          ? refusal
          : new SQLException("The DataSource threw " + e.getCause(), e.getCause());
    } catch (RejectedExecutionException e) {
      throw new SQLException("The store was closed", e);
    } catch (TimeoutException e) {
      withdraw(borrowing, lent);
      throw new SQLTimeoutException("The pool lent no connection in " + deadline + ". " + advice);
    } catch (InterruptedException e) {
      withdraw(borrowing, lent);
      Thread.currentThread().interrupt();
      throw new SQLTimeoutException("Interrupted while waiting for a connection", e);
    }
  }

  private boolean borrow(CompletableFuture<Session> lent, CallDeadline deadline) {
    try {
      return lent.complete(pool.connect(deadline));
    } catch (SQLException | RuntimeException e) {
      return lent.completeExceptionally(e);
    }
  }

  /** Ends the wait. A connection that comes all the same goes straight back to its pool. */
  private void withdraw(FutureTask<?> borrowing, CompletableFuture<Session> lent) {
    borrowing.cancel(true);
    threads.remove(borrowing);
    var unused = lent.thenAccept(SessionPool::discard);
  }

  @Override
  public void close() {
    threads.shutdown();
    closePool.run();
  }
}
