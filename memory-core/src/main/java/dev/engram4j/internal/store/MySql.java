package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.store.UnsafeSetting;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;

/** MySQL and MariaDB: how to connect, their tables, and what their failures mean. */
final class MySql extends ServerDatabase {
  /** Asks what decides a connection's tables and rights. */
  static final String DESTINATION =
      "SELECT concat_ws(' ', 'database', database(), 'as', current_user())";

  /** The drivers' classes by their schemes. Either driver can reach both servers. */
  private static final Map<String, String> DRIVERS =
      Map.of("jdbc:mysql:", "com.mysql.cj.jdbc.Driver", "jdbc:mariadb:", "org.mariadb.jdbc.Driver");

  private static final int LEAST_LOGIN_MILLIS = 1_000;

  private static final Set<String> HARMLESS = Set.of("user", "sslMode");

  /** Applications name this file in their migrations, so it never moves. */
  private static final String SCHEMA = "/dev/engram4j/schema/mysql/R__engram4j.sql";

  /** Room for a part whose every byte is escaped, and for the rest of its statement. */
  private static final int LEAST_PACKET = 4 * PayloadPart.MAX_BYTES;

  private static final String SETTINGS = "SELECT database() IS NOT NULL, @@max_allowed_packet";
  private static final String TABLES =
      """
      SELECT table_name, engine, (
        SELECT character_octet_length FROM information_schema.columns c
        WHERE c.table_schema = database() AND c.table_name = t.table_name
          AND column_name = 'payload')
      FROM information_schema.tables t
      WHERE table_schema = database() AND table_name IN ('engram4j_commits', 'engram4j_blobs')""";

  // Most of these errors have the same SQL state, so only their numbers tell them apart.
  private static final Set<Integer> STALE =
      Set.of(
          1290, // The server runs with read_only.
          1836, // InnoDB is read-only.
          1927, // The connection was killed.
          4031); // The connection was idle for too long.
  private static final int ROW_CHANGED_SINCE_SNAPSHOT = 1020;
  private static final Set<Integer> OVERLOADED =
      Set.of(
          1021, // The disk is full.
          1040, // The server has too many connections.
          1114, // The table is full.
          1203, // The user has too many connections.
          1205, // A wait for a lock timed out.
          1226, // The user has used up a quota.
          1317, // The statement was killed.
          1969, // MariaDB's statement timeout.
          3024); // MySQL's statement timeout.

  private record ServerSettings(boolean hasDatabase, long packet) {}

  private record FoundTable(String name, boolean isInnoDb, long payloadBytes) {}

  MySql(SessionPool sessions, String location, Duration timeout) {
    super(sessions, location, timeout);
  }

  /** Connects to a URL, with the scheme's driver if the application has it, or else the other. */
  static ServerDatabase at(String scheme, String rest, Duration timeout) {
    return at(scheme, rest, timeout, List.of(scheme, "jdbc:mysql:", "jdbc:mariadb:"));
  }

  /** Connects with the first of some schemes' drivers that is on the class path. */
  static ServerDatabase at(String scheme, String rest, Duration timeout, List<String> drivers) {
    Address address = Address.parse(scheme, rest);
    // Given several, the drivers would read from a replica whenever the first is down.
    if (address.base().matches(".*//[^/]*,.*")) {
      throw new IllegalArgumentException(
          "A store location that starts with \""
              + scheme
              + "\" takes one host. Give an address that always leads to the primary.");
    }
    for (String candidate : drivers) {
      Optional<Driver> driver = Drivers.load(requireNonNull(DRIVERS.get(candidate)));
      if (driver.isPresent()) {
        String url = candidate + address.base().substring(scheme.length());
        List<Map<String, String>> tries = parametersFor(candidate, scheme, address.parameters());
        SessionPool.Connector connector = deadline -> connect(driver.get(), url, tries, deadline);
        return new MySql(
            new SessionPool(connector, CONNECTIONS, MAX_IDLE), address.masked(HARMLESS), timeout);
      }
    }
    throw EngramException.permanent(
        "No driver for MySQL or MariaDB is on the class path. Add the dependency"
            + " com.mysql:mysql-connector-j or org.mariadb.jdbc:mariadb-java-client.",
        null);
  }

  private static List<Map<String, String>> parametersFor(
      String driver, String scheme, Map<String, String> given) {
    if (driver.equals(scheme)) {
      return List.of(given);
    }
    return scheme.equals("jdbc:mysql:")
        ? MySqlTls.forMariaDb(given)
        : List.of(MySqlTls.forMySql(given));
  }

  /** Goes on to the next set of parameters if the server has no TLS. */
  private static Session connect(
      Driver driver, String url, List<Map<String, String>> tries, CallDeadline deadline)
      throws SQLException {
    try {
      return logIn(driver, url, tries.get(0), deadline);
    } catch (SQLException e) {
      if (tries.size() == 1 || !MySqlTls.isUnsupported(e)) {
        throw e;
      }
      return logIn(driver, url, tries.get(1), deadline);
    }
  }

  /** The address's own parameters override ours. */
  private static Session logIn(
      Driver driver, String url, Map<String, String> parameters, CallDeadline deadline)
      throws SQLException {
    // A driver repeats its URL in errors, so it gets every parameter as a property.
    Properties properties = new Properties();
    String millis = Integer.toString(Math.max(LEAST_LOGIN_MILLIS, deadline.millisLeft()));
    properties.setProperty("connectTimeout", millis);
    properties.setProperty("socketTimeout", millis);
    // Else MariaDB's driver is willing to send local files, which the store never needs.
    properties.setProperty("allowLocalInfile", "false");
    properties.putAll(parameters);
    return Session.open(
        driver.connect(url, properties),
        session -> {
          // Other defaults could keep a snapshot open, or show uncommitted rows.
          session.connection().setAutoCommit(true);
          session.connection().setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        });
  }

  @Override
  public JdbcStore newStore() {
    return new SplitRowStore(this);
  }

  /** Also refuses a server or tables on which a write could fail halfway or be cut short. */
  @Override
  public boolean hasSchema() throws SQLException {
    ServerSettings settings =
        query(SETTINGS, row -> new ServerSettings(row.getBoolean(1), row.getLong(2))).get(0);
    if (!settings.hasDatabase()) {
      throw new SQLException("No database is chosen. Name one in the URL, after the host.");
    }
    if (settings.packet() < LEAST_PACKET) {
      throw new SQLException(
          "The server's max_allowed_packet is " + settings.packet() + ". Raise it to 1M or more.");
    }
    List<FoundTable> tables =
        query(
            TABLES,
            row ->
                new FoundTable(
                    row.getString(1), "InnoDB".equals(row.getString(2)), row.getLong(3)));
    for (FoundTable table : tables) {
      if (!table.isInnoDb()) {
        throw new SQLException(
            "Memory needs transactions. Run: ALTER TABLE " + table.name() + " ENGINE = InnoDB");
      }
      if (table.payloadBytes() < PayloadPart.MAX_BYTES) {
        throw new SQLException(
            "The table " + table.name() + " needs a column payload of the type mediumblob.");
      }
    }
    return tables.size() == 2;
  }

  @Override
  public void createSchema() throws SQLException {
    // The drivers take one statement at a time.
    String[] statements = Resources.text(MySql.class, SCHEMA).strip().split(";");
    write(session -> session.execute(statements));
    // A server may put another engine in InnoDB's place, with only a warning.
    if (!hasSchema()) {
      throw new SQLException("The tables were created, but this user cannot see them.");
    }
  }

  @Override
  public List<UnsafeSetting> unsafeSettings() throws SQLException {
    // MariaDB has a value 3, which flushes even more often than 1.
    String sql = "SELECT @@innodb_flush_log_at_trx_commit IN (0, 2)";
    return query(sql, row -> row.getBoolean(1)).get(0)
        ? List.of(
            new UnsafeSetting(
                "innodb_flush_log_at_trx_commit",
                "A crash can lose the newest writes.",
                "Set innodb_flush_log_at_trx_commit = 1."))
        : List.of();
  }

  @Override
  boolean isStale(SQLException failure) {
    return super.isStale(failure) || STALE.contains(failure.getErrorCode());
  }

  @Override
  boolean isLostRace(SQLException failure) {
    return super.isLostRace(failure) || failure.getErrorCode() == ROW_CHANGED_SINCE_SNAPSHOT;
  }

  @Override
  boolean isOverloaded(SQLException failure) {
    return OVERLOADED.contains(failure.getErrorCode());
  }
}
