package dev.engram4j.internal.store;

import dev.engram4j.internal.support.Resources;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;

/** PostgreSQL: its tables, and what its failures mean. */
final class Postgres extends ServerDatabase {
  /** Asks what decides a connection's tables and rights. */
  static final String DESTINATION =
      "SELECT format('database %s, schemas %s, role %s',"
          + " current_database(), current_setting('search_path'), current_user)";

  private static final String SCHEME = "jdbc:postgresql:";
  private static final Set<String> HARMLESS = Set.of("user", "currentSchema", "sslmode");

  /** Applications name this file in their migrations, so it never moves. */
  private static final String SCHEMA = "/dev/engram4j/schema/postgresql/R__engram4j.sql";

  /** "IF NOT EXISTS" alone fails when two instances race. The number spells "engram4j". */
  private static final String SCHEMA_LOCK = "SELECT pg_advisory_xact_lock(7308892986227373162)";

  Postgres(SessionPool sessions, String location, Duration timeout) {
    super(sessions, location, timeout);
  }

  /** Connects to a URL, given without its scheme. */
  static ServerDatabase at(String url, Duration timeout, Duration maxIdle) {
    Address address = Address.parse(SCHEME, url);
    SessionPool.Connector connector = PostgresDriver.connector(address, timeout);
    return new Postgres(
        new SessionPool(connector, CONNECTIONS, maxIdle), address.masked(HARMLESS), timeout);
  }

  @Override
  public JdbcStore newStore() {
    return new WholeRowStore(this, null);
  }

  @Override
  public boolean hasSchema() throws SQLException {
    String sql =
        "SELECT to_regclass('engram4j_commits') IS NOT NULL"
            + " AND to_regclass('engram4j_blobs') IS NOT NULL";
    return query(sql, row -> row.getBoolean(1)).get(0);
  }

  @Override
  public void createSchema() throws SQLException {
    String schema = Resources.text(Postgres.class, SCHEMA);
    transact(session -> session.execute(SCHEMA_LOCK, schema));
  }

  @Override
  boolean isStale(SQLException failure) {
    return super.isStale(failure) || hasState(failure, "57P", "25006");
  }

  @Override
  boolean isOverloaded(SQLException failure) {
    return hasState(failure, "53", "55P03", "57", "58");
  }
}
