package dev.engram4j.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * A pool for memory alone, with the settings of the application's. It closes connections that are
 * idle.
 *
 * <p>JDBC cannot tell how a pool connects, and guessing could drop a setting such as {@code
 * sslmode}. So only HikariCP, which can copy its whole configuration, is cloned. That dependency is
 * optional: check that it is there before touching this class.
 */
final class ClonedPool extends HikariDataSource {
  private static final long LEAST_WAIT_MILLIS = 250;

  private final HikariDataSource original;

  private ClonedPool(HikariDataSource original, Duration timeout) {
    this.original = original;
    original.copyStateTo(this);
    setPoolName(original.getPoolName() + "-engram4j");
    setMaximumPoolSize(ServerDatabase.CONNECTIONS);
    setMinimumIdle(0);
    setIdleTimeout(ServerDatabase.MAX_IDLE.toMillis());
    setInitializationFailTimeout(-1);
    // It gives up before the caller does, so that the caller learns why it could not connect.
    setConnectionTimeout(Math.max(LEAST_WAIT_MILLIS, timeout.toMillis() * 3 / 4));
  }

  /** Returns whether a source is HikariCP or wraps it. */
  static boolean canClone(DataSource source) {
    try {
      return source.isWrapperFor(HikariDataSource.class);
    } catch (SQLException | RuntimeException cannotUnwrap) {
      return false;
    }
  }

  /** Returns the sessions of a clone, provided that they have the destination of the source's. */
  static SessionPool sessions(
      DataSource source, String destinationQuery, String destination, Duration timeout)
      throws SQLException {
    ClonedPool clone = new ClonedPool(source.unwrap(HikariDataSource.class), timeout);
    try {
      PoolTraits traits = PoolTraits.of(clone, destinationQuery, timeout);
      // A wrapper around the pool may choose a schema or a role, which the clone would miss.
      if (!traits.destination().equals(destination)) {
        throw new SQLException(
            "Its own settings lead to "
                + traits.destination()
                + ", but its wrapper to "
                + destination);
      }
      Lender lender =
          new Lender(
              deadline -> traits.borrow(clone, deadline),
              "The database is slow or down.",
              clone::close);
      return new SessionPool(lender, ServerDatabase.CONNECTIONS, Duration.ZERO);
    } catch (SQLException e) {
      clone.close();
      throw e;
    }
  }

  /** Fails with the driver's reason, which HikariCP's own message leaves out. */
  @Override
  public Connection getConnection() throws SQLException {
    try {
      return super.getConnection();
    } catch (SQLTransientConnectionException e) {
      Throwable reason = e.getCause() instanceof SQLException cause ? cause : e;
      throw new SQLTimeoutException("No connection could be opened: " + reason.getMessage(), e);
    }
  }

  /** Asks the application's pool at each login, since a password may be rotated or short-lived. */
  @Override
  public Credentials getCredentials() {
    return original.getCredentials();
  }

  /** HikariCP before version 6 asks this instead. */
  @Override
  public String getPassword() {
    return original.getPassword();
  }
}
