package dev.engram4j.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Connections from the application's pool, each held for one call.
 *
 * <p>A chat that runs inside a transaction holds one of the pool's connections while it waits for
 * memory, which needs another. Enough such chats hold them all, and wait for each other. So a
 * request that the pool does not answer promptly is hedged: it also goes to a spare pool, and the
 * first connection to come is used. Keeping a connection of the pool in reserve would instead
 * starve an application that needs all of them.
 */
final class BorrowedSessions implements SessionSource {
  private static final Duration HEDGE_AFTER = Duration.ofMillis(50);

  /** For this long after the pool was slow, requests are hedged at once. */
  private static final Duration DRAINED_FOR = Duration.ofSeconds(1);

  private final Lender pool;
  private final @Nullable Lender spare;
  private final boolean behindPooler;
  private final boolean readsUncommitted;
  private volatile long drainedUntil = System.nanoTime();

  BorrowedSessions(DataSource pool, Dialect dialect, Duration timeout) throws SQLException {
    this.behindPooler =
        BorrowedConnection.ask(
            pool, timeout, session -> PostgresDriver.isBehindPooler(session.connection()));
    this.readsUncommitted =
        BorrowedConnection.ask(
            pool,
            timeout,
            session ->
                session.connection().getTransactionIsolation()
                    == Connection.TRANSACTION_READ_UNCOMMITTED);
    SparePool sparePool =
        hasHikari() ? SparePool.beside(pool, dialect, timeout).orElse(null) : null;
    this.pool = new Lender(() -> BorrowedConnection.from(pool));
    this.spare = sparePool == null ? null : new Lender(sparePool);
  }

  @Override
  public <T> T use(CallDeadline deadline, Database.Work<T> work) throws SQLException {
    try (BorrowedConnection connection = borrow(deadline)) {
      if (readsUncommitted) {
        connection.hideUncommittedRows(deadline);
      }
      return work.run(
          behindPooler ? connection.sessionWithoutNamedStatements() : connection.session());
    }
  }

  private BorrowedConnection borrow(CallDeadline deadline) throws SQLException {
    try (ConnectionRequest request = new ConnectionRequest()) {
      request.sendTo(pool);
      if (spare != null && isPoolDrained(request, deadline)) {
        request.sendTo(spare);
      }
      return request.take(deadline);
    }
  }

  private boolean isPoolDrained(ConnectionRequest request, CallDeadline deadline)
      throws SQLException {
    if (System.nanoTime() - drainedUntil < 0) {
      return true;
    }
    if (request.awaitAnswer(Math.min(HEDGE_AFTER.toNanos(), deadline.nanosLeft() / 2))) {
      return false;
    }
    drainedUntil = System.nanoTime() + DRAINED_FOR.toNanos();
    return true;
  }

  /** Does nothing: the idle connections are the pool's to check. */
  @Override
  public void discardIdle() {}

  @Override
  public void close() {
    pool.close();
    if (spare != null) {
      spare.close();
    }
  }

  private static boolean hasHikari() {
    try {
      Class.forName("com.zaxxer.hikari.HikariDataSource");
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
