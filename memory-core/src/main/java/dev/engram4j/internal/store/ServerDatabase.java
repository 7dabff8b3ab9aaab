package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A database on a server, reached through a small pool of our own or the application's. */
abstract class ServerDatabase implements Database {
  /** Firewalls and load balancers forget an idle connection within minutes, and tell nobody. */
  static final Duration MAX_IDLE = Duration.ofMinutes(1);

  static final int CONNECTIONS = 8;
  private static final int ATTEMPTS = 4;

  private final SessionPool sessions;
  private final String location;
  private final Duration timeout;

  ServerDatabase(SessionPool sessions, String location, Duration timeout) {
    this.sessions = sessions;
    this.location = location;
    this.timeout = timeout;
  }

  /** Whether a connection is broken, or leads to a server that is no longer the primary. */
  boolean isStale(SQLException failure) {
    // 08004 is a login that the server rejected.
    return hasState(failure, "08") && !hasState(failure, "08004");
  }

  /** Whether the server rolled a transaction back in favour of another. */
  boolean isLostRace(SQLException failure) {
    return hasState(failure, "40");
  }

  /** Whether the server lacked a resource, or gave up on a lock or a statement. */
  abstract boolean isOverloaded(SQLException failure);

  static boolean hasState(SQLException failure, String... prefixes) {
    return Stream.of(prefixes).anyMatch(requireNonNullElse(failure.getSQLState(), "")::startsWith);
  }

  @Override
  public <T> List<T> query(String sql, Session.RowReader<T> reader, Object... arguments)
      throws SQLException {
    return write(session -> session.query(sql, reader, arguments));
  }

  /** Tries again after a stale connection or a lost race, but not once the time is spent. */
  @Override
  public <T> T write(Work<T> work) throws SQLException {
    CallDeadline deadline = CallDeadline.after(timeout);
    Work<T> timed =
        session -> {
          session.answerBy(deadline);
          return work.run(session);
        };
    for (int attempt = 1; ; attempt++) {
      try {
        return sessions.use(deadline, timed);
      } catch (SQLException e) {
        boolean stale = isStale(e);
        if (stale) {
          // What happened to one connection has happened to the others too.
          sessions.discardIdle();
        }
        if (attempt == ATTEMPTS || !(stale || isLostRace(e)) || deadline.hasPassed()) {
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

  /** Does nothing: old row versions stay until the server reuses their space and its logs. */
  @Override
  public void scrub() {}

  @Override
  public boolean isTransient(SQLException failure) {
    return failure instanceof SQLTransientException
        || isStale(failure)
        || isLostRace(failure)
        || isOverloaded(failure);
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
