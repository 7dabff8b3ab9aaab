package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import javax.sql.DataSource;

/** A database on a server, reached through a small pool of our own or the application's. */
final class ServerDatabase implements Database {
  /** Firewalls and load balancers forget an idle connection within minutes, and tell nobody. */
  static final Duration MAX_IDLE = Duration.ofMinutes(1);

  private static final int CONNECTIONS = 8;
  private static final int ATTEMPTS = 4;

  private final Dialect dialect;
  private final SessionSource sessions;
  private final String location;
  private final Duration timeout;

  private ServerDatabase(
      Dialect dialect, SessionSource sessions, String location, Duration timeout) {
    this.dialect = dialect;
    this.sessions = sessions;
    this.location = location;
    this.timeout = timeout;
  }

  /** Opens connections of its own. */
  static ServerDatabase pooled(
      Dialect dialect,
      SessionPool.Connector connector,
      String location,
      Duration timeout,
      Duration maxIdle) {
    return new ServerDatabase(
        dialect, new SessionPool(connector, CONNECTIONS, maxIdle), location, timeout);
  }

  /** Borrows the application's connections, and hands each back with the settings that it had. */
  static ServerDatabase behind(DataSource dataSource, Duration timeout) {
    try {
      Dialect dialect;
      String location;
      try (Connection connection = dataSource.getConnection()) {
        String product = connection.getMetaData().getDatabaseProductName();
        dialect = dialectOf(product);
        location = "the DataSource's " + product + " database " + connection.getCatalog();
      }
      return new ServerDatabase(
          dialect, new BorrowedSessions(dataSource, dialect, timeout), location, timeout);
    } catch (SQLException e) {
      throw EngramException.retryable("Could not connect to the DataSource: " + e.getMessage(), e);
    }
  }

  private static Dialect dialectOf(String product) {
    return switch (String.valueOf(product)) {
      case "PostgreSQL" -> new Postgres();
      case "MySQL", "MariaDB" -> new MySql();
      default ->
          throw new IllegalArgumentException(
              "The DataSource must lead to PostgreSQL, MySQL or MariaDB, not "
                  + product
                  + ". For SQLite, give a file path as the store.");
    };
  }

  @Override
  public Tables tables() {
    return dialect.tables(this);
  }

  @Override
  public <T> T read(Work<T> work) throws SQLException {
    return write(work);
  }

  /** Tries again after a stale connection or a lost race, but not once the time is spent. */
  @Override
  public <T> T write(Work<T> work) throws SQLException {
    CallDeadline deadline = CallDeadline.after(timeout);
    Work<T> timed =
        session -> {
          session.connection().setNetworkTimeout(Runnable::run, deadline.millisLeft());
          return work.run(session);
        };
    for (int attempt = 1; ; attempt++) {
      try {
        return sessions.use(deadline, timed);
      } catch (SQLException e) {
        boolean stale = dialect.isStale(e);
        if (stale) {
          // What happened to one connection has happened to the others too.
          sessions.discardIdle();
        }
        if (attempt == ATTEMPTS || !(stale || dialect.isLostRace(e)) || deadline.hasPassed()) {
          throw e;
        }
      }
    }
  }

  @Override
  public <T> T transact(Work<T> work) throws SQLException {
    return write(
        session -> {
          Connection connection = session.connection();
          connection.setAutoCommit(false);
          try {
            // A stricter default would fail where two instances erase at once, instead of waiting.
            session.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
            T result = work.run(session);
            connection.commit();
            return result;
          } finally {
            if (!connection.isClosed()) {
              // Does nothing after a commit.
              connection.rollback();
              connection.setAutoCommit(true);
            }
          }
        });
  }

  @Override
  public boolean hasSchema() throws SQLException {
    return dialect.hasSchema(this);
  }

  @Override
  public void createSchema() throws SQLException {
    dialect.createSchema(this);
  }

  /** Does nothing: old row versions stay until the server reuses their space and its logs. */
  @Override
  public void scrub() {}

  @Override
  public boolean isTransient(SQLException failure) {
    return failure instanceof SQLTransientException
        || dialect.isStale(failure)
        || dialect.isLostRace(failure)
        || dialect.isOverloaded(failure);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public void close() {
    sessions.close();
  }
}
