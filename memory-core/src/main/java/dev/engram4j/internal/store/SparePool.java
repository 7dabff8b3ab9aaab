package dev.engram4j.internal.store;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.util.Credentials;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;

/**
 * A small second pool with the settings of the application's, for when that is drained. It starts
 * on first use, and keeps no connection that is idle.
 *
 * <p>JDBC cannot tell how a pool connects, and guessing could drop a setting such as {@code
 * sslmode}. So only HikariCP, which can copy its whole configuration, has a spare. That dependency
 * is optional: check that it is there before touching this class.
 */
final class SparePool implements Lender.Supply {
  private static final int CONNECTIONS = 4;
  private static final long LEAST_WAIT_MILLIS = 250;

  private final HikariDataSource spare;
  private final Dialect dialect;
  private final String destination;
  private final Duration timeout;
  private volatile boolean verified;

  private SparePool(HikariDataSource pool, Dialect dialect, String destination, Duration timeout) {
    this.dialect = dialect;
    this.destination = destination;
    this.timeout = timeout;
    this.spare = new SameLogin(pool);
    pool.copyStateTo(spare);
    spare.setPoolName(pool.getPoolName() + "-engram4j");
    spare.setMaximumPoolSize(CONNECTIONS);
    spare.setMinimumIdle(0);
    spare.setIdleTimeout(ServerDatabase.MAX_IDLE.toMillis());
    spare.setInitializationFailTimeout(-1);
    // It gives up before the caller does, so that the caller learns why it could not connect.
    spare.setConnectionTimeout(Math.max(LEAST_WAIT_MILLIS, timeout.toMillis() * 3 / 4));
  }

  /** Returns a spare for a pool, if that is HikariCP or wraps it. */
  static Optional<SparePool> beside(DataSource source, Dialect dialect, Duration timeout)
      throws SQLException {
    Optional<HikariDataSource> pool = unwrap(source);
    return pool.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new SparePool(pool.get(), dialect, destination(source, dialect, timeout), timeout));
  }

  private static Optional<HikariDataSource> unwrap(DataSource source) {
    try {
      return source.isWrapperFor(HikariDataSource.class)
          ? Optional.of(source.unwrap(HikariDataSource.class))
          : Optional.empty();
    } catch (SQLException | RuntimeException cannotUnwrap) {
      return Optional.empty();
    }
  }

  @Override
  public BorrowedConnection borrow() throws SQLException {
    if (!verified) {
      // A wrapper around the pool may choose a schema or a role, which the spare would miss.
      String found = destination(spare, dialect, timeout);
      if (!found.equals(destination)) {
        throw new SQLException(
            "The pool's own settings lead to " + found + ", but its wrapper to " + destination);
      }
      verified = true;
    }
    return BorrowedConnection.from(spare);
  }

  /** Returns what decides which tables a source's connections see, and with which rights. */
  private static String destination(DataSource source, Dialect dialect, Duration timeout)
      throws SQLException {
    String sql = dialect.destinationQuery();
    return BorrowedConnection.ask(
        source, timeout, session -> session.query(sql, row -> row.getString(1)).get(0));
  }

  @Override
  public void close() {
    spare.close();
  }

  /** Asks the application's pool at each login, since a password may be rotated or short-lived. */
  private static final class SameLogin extends HikariDataSource {
    private final HikariDataSource pool;

    SameLogin(HikariDataSource pool) {
      this.pool = pool;
    }

    @Override
    public Credentials getCredentials() {
      return pool.getCredentials();
    }

    /** HikariCP before version 6 asks this instead. */
    @Override
    public String getPassword() {
      return pool.getPassword();
    }
  }
}
