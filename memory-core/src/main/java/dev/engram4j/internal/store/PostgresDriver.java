package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.Properties;

/**
 * What we ask of the PostgreSQL driver beyond JDBC. The application brings the driver, so its
 * classes are found by name.
 *
 * <p>The driver gives a name to a statement that runs often, which saves planning it and lets bytes
 * travel as binary. The name belongs to a server's session, and a pooler in transaction mode, such
 * as PgBouncer, runs each transaction in any session: there the name is missing, or stands for
 * another client's statement. So behind a pooler we switch that off.
 */
final class PostgresDriver {
  /** The {@code prepareThreshold} at which the driver names no statement. */
  private static final int NEVER_PREPARE = 0;

  private static final Optional<Class<?>> CONNECTION = Drivers.find("org.postgresql.PGConnection");

  private PostgresDriver() {}

  /** Returns a way to connect to an address, whose own parameters override ours. */
  static SessionPool.Connector connector(Address address, Duration timeout) {
    Driver driver = load();
    int hosts = address.base().split(",", -1).length;
    // A silent host must leave time for the next, and the driver tries each with TLS and without.
    Duration eachTry = hosts == 1 ? timeout : timeout.dividedBy(2L * hosts);
    String seconds = Long.toString(Math.max(1, eachTry.plusMillis(999).toSeconds()));
    // The driver repeats its URL in logs and errors, so it gets every parameter as a property.
    String url = address.base() + (address.base().matches(".*//.*/.*") ? "" : "/");
    return deadline -> {
      Properties properties = new Properties();
      properties.setProperty("ApplicationName", "engram4j");
      properties.setProperty("connectTimeout", seconds);
      properties.setProperty("socketTimeout", seconds);
      properties.setProperty(
          "loginTimeout", Double.toString(Math.max(1, deadline.millisLeft() / 1000.0)));
      properties.setProperty("logServerErrorDetail", "false");
      if (hosts > 1) {
        properties.setProperty("targetServerType", "primary");
      }
      properties.putAll(address.parameters());
      return Session.open(
          driver.connect(url, properties),
          session -> {
            if (!properties.containsKey("prepareThreshold")
                && isBehindPooler(session.connection())) {
              avoidNamedStatements(session);
            }
          });
    };
  }

  /** A server tells its process id at login. A pooler, which has many servers, makes one up. */
  static boolean isBehindPooler(Connection connection) throws SQLException {
    if (!isPgJdbc(connection)) {
      return false;
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_backend_pid()")) {
      return row.next() && row.getInt(1) != (int) call(connection, "getBackendPID");
    }
  }

  /** Stops a session from naming statements until it closes. Does nothing with another driver. */
  static void avoidNamedStatements(Session session) throws SQLException {
    Connection connection = session.connection();
    if (isPgJdbc(connection)) {
      Object former = call(connection, "getPrepareThreshold");
      session.beforeClosing(closing -> call(connection, "setPrepareThreshold", former));
      call(connection, "setPrepareThreshold", NEVER_PREPARE);
    }
  }

  /** Calls a method of {@code PGConnection} whose parameters, if it has any, are of type int. */
  private static Object call(Connection connection, String method, Object... arguments)
      throws SQLException {
    Class<?> type = CONNECTION.orElseThrow();
    Class<?>[] parameters = new Class<?>[arguments.length];
    Arrays.fill(parameters, int.class);
    try {
      return type.getMethod(method, parameters).invoke(connection.unwrap(type), arguments);
    } catch (ReflectiveOperationException e) {
      throw new SQLException("The PostgreSQL driver failed in " + method, e);
    }
  }

  private static boolean isPgJdbc(Connection connection) throws SQLException {
    return CONNECTION.isPresent() && connection.isWrapperFor(CONNECTION.get());
  }

  private static Driver load() {
    return Drivers.load("org.postgresql.Driver")
        .orElseThrow(
            () ->
                EngramException.permanent(
                    "The PostgreSQL driver is not on the class path. Add the dependency"
                        + " org.postgresql:postgresql.",
                    null));
  }
}
