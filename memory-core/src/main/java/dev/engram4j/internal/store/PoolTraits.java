package dev.engram4j.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * What the connections of a {@link DataSource} are like, and so what must be changed while one is
 * borrowed.
 *
 * @param behindPooler see {@link PostgresDriver}
 * @param destination what decides which tables they see, and with which rights
 */
record PoolTraits(boolean behindPooler, boolean readsUncommitted, String destination) {
  private static final PoolTraits UNKNOWN = new PoolTraits(true, false, "");

  /** A pool that is still starting may take longer than a call, and has a timeout of its own. */
  private static final Duration AS_LONG_AS_THE_POOL_WAITS = Duration.ofDays(1);

  /**
   * Examines one connection. It borrows through a {@link Lender}, or it might get the caller's
   * connection and commit its transaction.
   */
  static PoolTraits of(DataSource pool, String destinationQuery, Duration timeout)
      throws SQLException {
    try (Lender lender = new Lender(deadline -> UNKNOWN.borrow(pool, deadline), "");
        Session session = lender.connect(CallDeadline.after(AS_LONG_AS_THE_POOL_WAITS))) {
      session.answerBy(CallDeadline.after(timeout));
      return new PoolTraits(
          PostgresDriver.isBehindPooler(session.connection()),
          session.connection().getTransactionIsolation() == Connection.TRANSACTION_READ_UNCOMMITTED,
          session.query(destinationQuery, row -> row.getString(1)).get(0));
    }
  }

  /** Waits for a connection, which will go back with the settings that it came with. */
  Session borrow(DataSource pool, CallDeadline deadline) throws SQLException {
    return Session.open(pool.getConnection(), session -> adjust(session, deadline));
  }

  private void adjust(Session session, CallDeadline deadline) throws SQLException {
    Connection connection = session.connection();
    int networkTimeout = connection.getNetworkTimeout();
    session.beforeClosing(closing -> connection.setNetworkTimeout(Runnable::run, networkTimeout));
    boolean autoCommit = connection.getAutoCommit();
    session.beforeClosing(closing -> connection.setAutoCommit(autoCommit));
    connection.setAutoCommit(true);
    if (readsUncommitted) {
      // Otherwise a read could see half of a write, or one that is then rolled back.
      session.answerBy(deadline);
      int isolation = connection.getTransactionIsolation();
      session.beforeClosing(closing -> connection.setTransactionIsolation(isolation));
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    }
    if (behindPooler) {
      PostgresDriver.avoidNamedStatements(session);
    }
  }
}
