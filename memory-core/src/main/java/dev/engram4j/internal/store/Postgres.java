package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.Dialect.hasState;

import dev.engram4j.internal.support.Resources;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;

/** The dialect of PostgreSQL. */
final class Postgres implements Dialect {
  private static final String SCHEME = "jdbc:postgresql:";
  private static final Set<String> HARMLESS = Set.of("user", "currentSchema", "sslmode");

  /** Applications name this file in their migrations, so it never moves. */
  private static final String SCHEMA = "/dev/engram4j/schema/postgresql/R__engram4j.sql";

  /** "IF NOT EXISTS" alone fails when two instances race. The number spells "engram4j". */
  private static final String SCHEMA_LOCK = "SELECT pg_advisory_xact_lock(7308892986227373162)";

  Postgres() {}

  /** Connects to a URL, given without its scheme. */
  static ServerDatabase at(String url, Duration timeout) {
    return at(url, timeout, ServerDatabase.MAX_IDLE);
  }

  static ServerDatabase at(String url, Duration timeout, Duration maxIdle) {
    Address address = Address.parse(SCHEME, url);
    SessionPool.Connector connector = PostgresDriver.connector(address, timeout);
    return ServerDatabase.pooled(
        new Postgres(), connector, address.masked(HARMLESS), timeout, maxIdle);
  }

  @Override
  public Tables tables(Database database) {
    return new WholeRows(database, null);
  }

  @Override
  public boolean hasSchema(Database database) throws SQLException {
    String sql =
        "SELECT to_regclass('engram4j_commits') IS NOT NULL"
            + " AND to_regclass('engram4j_blobs') IS NOT NULL";
    return database.query(sql, row -> row.getBoolean(1)).get(0);
  }

  @Override
  public void createSchema(Database database) throws SQLException {
    String schema = Resources.text(Postgres.class, SCHEMA);
    database.transact(session -> session.execute(SCHEMA_LOCK, schema));
  }

  @Override
  public String destinationQuery() {
    return "SELECT format('database %s, schemas %s, role %s',"
        + " current_database(), current_setting('search_path'), current_user)";
  }

  @Override
  public boolean isStale(SQLException failure) {
    // 08004 is a login that the server rejected.
    return hasState(failure, "08", "57P", "25006") && !hasState(failure, "08004");
  }

  @Override
  public boolean isLostRace(SQLException failure) {
    return hasState(failure, "40");
  }

  @Override
  public boolean isOverloaded(SQLException failure) {
    return hasState(failure, "53", "55P03", "57", "58");
  }
}
