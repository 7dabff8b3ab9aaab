package dev.engram4j.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.OptionalInt;
import javax.sql.DataSource;

/** A connection of the application's, which goes back with the settings that it came with. */
final class BorrowedConnection implements AutoCloseable {
  /** A pool that is still starting may take longer than a call, and has a timeout of its own. */
  private static final Duration AS_LONG_AS_THE_POOL_WAITS = Duration.ofDays(1);

  private final Connection connection;
  private final boolean autoCommit;
  private final int networkTimeout;
  private OptionalInt prepareThreshold = OptionalInt.empty();
  private OptionalInt isolation = OptionalInt.empty();

  private BorrowedConnection(Connection connection) throws SQLException {
    this.connection = connection;
    this.networkTimeout = connection.getNetworkTimeout();
    this.autoCommit = connection.getAutoCommit();
    connection.setAutoCommit(true);
  }

  /** Waits for a connection. A proxy that fetches its own only on first use has done so too. */
  static BorrowedConnection from(DataSource source) throws SQLException {
    Connection connection = source.getConnection();
    try {
      return new BorrowedConnection(connection);
    } catch (SQLException | RuntimeException e) {
      try (connection) {
        throw e;
      }
    }
  }

  Session session() {
    return new Session(connection);
  }

  /** Returns a session that works behind a pooler too. See {@link PostgresDriver}. */
  Session sessionWithoutNamedStatements() throws SQLException {
    prepareThreshold =
        OptionalInt.of(
            PostgresDriver.swapPrepareThreshold(connection, PostgresDriver.NEVER_PREPARE));
    return session();
  }

  /** Keeps reads from seeing half of a write, or one that is then rolled back. */
  void hideUncommittedRows(CallDeadline deadline) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, deadline.millisLeft());
    isolation = OptionalInt.of(connection.getTransactionIsolation());
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
  }

  /**
   * Asks one question of a source, before it is known whether a pooler stands behind it. It borrows
   * through a {@link Lender}, or it might get the caller's connection and commit its transaction.
   */
  static <T> T ask(DataSource source, Duration timeout, Database.Work<T> question)
      throws SQLException {
    try (Lender lender = new Lender(() -> from(source));
        ConnectionRequest request = new ConnectionRequest()) {
      request.sendTo(lender);
      try (BorrowedConnection borrowed =
          request.take(CallDeadline.after(AS_LONG_AS_THE_POOL_WAITS))) {
        borrowed.connection.setNetworkTimeout(
            Runnable::run, CallDeadline.after(timeout).millisLeft());
        return question.run(borrowed.sessionWithoutNamedStatements());
      }
    }
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      if (!connection.isClosed()) {
        if (prepareThreshold.isPresent()) {
          PostgresDriver.swapPrepareThreshold(connection, prepareThreshold.getAsInt());
        }
        if (isolation.isPresent()) {
          connection.setTransactionIsolation(isolation.getAsInt());
        }
        connection.setAutoCommit(autoCommit);
        connection.setNetworkTimeout(Runnable::run, networkTimeout);
      }
    }
  }
}
