package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.Dialect.hasState;

import dev.engram4j.internal.support.Resources;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/** The dialect of MySQL and MariaDB. */
final class MySql implements Dialect {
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

  // The servers give most of these errors the same SQL state, so only their numbers tell them
  // apart.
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

  MySql() {}

  /** Connects to a URL, given as its scheme and the rest. */
  static ServerDatabase at(String scheme, String rest, Duration timeout) {
    Address address = Address.parse(scheme, rest);
    // Given several, the drivers would read from a replica whenever the first is down.
    if (address.base().matches(".*//[^/]*,.*")) {
      throw new IllegalArgumentException(
          "A store location that starts with \""
              + scheme
              + "\" takes one host. Give an address that always leads to the primary.");
    }
    return ServerDatabase.pooled(
        new MySql(),
        MySqlDriver.connector(scheme, address),
        address.masked(HARMLESS),
        timeout,
        ServerDatabase.MAX_IDLE);
  }

  @Override
  public Tables tables(Database database) {
    return new SplitRows(database);
  }

  /** Also refuses a server or tables on which a write could fail halfway or be cut short. */
  @Override
  public boolean hasSchema(Database database) throws SQLException {
    ServerSettings settings =
        database
            .query(SETTINGS, row -> new ServerSettings(row.getBoolean(1), row.getLong(2)))
            .get(0);
    if (!settings.hasDatabase()) {
      throw new SQLException("No database is chosen. Name one in the URL, after the host.");
    }
    if (settings.packet() < LEAST_PACKET) {
      throw new SQLException(
          "The server's max_allowed_packet is " + settings.packet() + ". Raise it to 1M or more.");
    }
    List<FoundTable> tables =
        database.query(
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
  public void createSchema(Database database) throws SQLException {
    // The drivers take one statement at a time.
    String[] statements = Resources.text(MySql.class, SCHEMA).strip().split(";");
    database.write(session -> session.execute(statements));
    // A server may put another engine in InnoDB's place, with only a warning.
    if (!hasSchema(database)) {
      throw new SQLException("The tables were created, but this user cannot see them.");
    }
  }

  @Override
  public String destinationQuery() {
    return "SELECT concat_ws(' ', 'database', database(), 'as', current_user())";
  }

  @Override
  public boolean isStale(SQLException failure) {
    // 08004 is a login that the server rejected.
    return (hasState(failure, "08") && !hasState(failure, "08004"))
        || STALE.contains(failure.getErrorCode());
  }

  @Override
  public boolean isLostRace(SQLException failure) {
    return hasState(failure, "40") || failure.getErrorCode() == ROW_CHANGED_SINCE_SNAPSHOT;
  }

  @Override
  public boolean isOverloaded(SQLException failure) {
    return OVERLOADED.contains(failure.getErrorCode());
  }
}
