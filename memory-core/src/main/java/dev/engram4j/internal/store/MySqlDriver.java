package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/** The two drivers for MySQL and MariaDB. Each can reach both servers, by its own scheme. */
enum MySqlDriver {
  MYSQL("jdbc:mysql:", "com.mysql.cj.jdbc.Driver"),
  MARIADB("jdbc:mariadb:", "org.mariadb.jdbc.Driver");

  private static final int LEAST_LOGIN_MILLIS = 1_000;

  private final String scheme;
  private final String className;

  MySqlDriver(String scheme, String className) {
    this.scheme = scheme;
    this.className = className;
  }

  /**
   * Returns a way to connect to an address, whose own parameters override ours. The driver is that
   * of the scheme if the application has it, or else the other.
   */
  static SessionPool.Connector connector(String scheme, Address address) {
    String server = address.base().substring(scheme.length());
    return (scheme.equals(MYSQL.scheme) ? Stream.of(MYSQL, MARIADB) : Stream.of(MARIADB, MYSQL))
        .flatMap(driver -> driver.connector(server, address.parameters()).stream())
        .findFirst()
        .orElseThrow(
            () ->
                EngramException.permanent(
                    "No driver for MySQL or MariaDB is on the class path. Add the dependency"
                        + " com.mysql:mysql-connector-j or org.mariadb.jdbc:mariadb-java-client.",
                    null));
  }

  private Optional<SessionPool.Connector> connector(String server, Map<String, String> parameters) {
    return Drivers.load(className)
        .map(
            driver ->
                deadline -> connect(driver, scheme + server, parameters, deadline.millisLeft()));
  }

  private static Connection connect(
      Driver driver, String url, Map<String, String> parameters, int millisLeft)
      throws SQLException {
    // A driver repeats its URL in errors, so it gets every parameter as a property.
    Properties properties = new Properties();
    String millis = Integer.toString(Math.max(LEAST_LOGIN_MILLIS, millisLeft));
    properties.setProperty("connectTimeout", millis);
    properties.setProperty("socketTimeout", millis);
    // Else MariaDB's driver is willing to send local files, which the store never needs.
    properties.setProperty("allowLocalInfile", "false");
    properties.putAll(parameters);
    Connection connection = driver.connect(url, properties);
    try {
      // The server's defaults or the URL's could keep a snapshot open, or show uncommitted rows.
      connection.setAutoCommit(true);
      connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
      return connection;
    } catch (SQLException e) {
      try (connection) {
        throw e;
      }
    }
  }
}
