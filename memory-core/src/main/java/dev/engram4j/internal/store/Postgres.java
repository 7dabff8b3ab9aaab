package dev.engram4j.internal.store;

import static java.util.stream.Collectors.joining;

import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.store.UnsafeSetting;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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

  /** For each table: its name, whether it is logged, and what row security does with it. */
  private static final String TABLES =
      """
    SELECT relname, relpersistence = 'p',
      NOT relrowsecurity AND (has_table_privilege('public', oid, 'SELECT') OR EXISTS (
        SELECT FROM pg_roles r WHERE rolname IN ('anon', 'authenticated', 'web_anon')
          AND has_table_privilege(r.oid, c.oid, 'SELECT'))),
      row_security_active(oid) AND NOT EXISTS (
        SELECT FROM pg_policy, unnest(polroles) role WHERE polrelid = c.oid AND polpermissive
          AND CASE role WHEN 0 THEN true ELSE pg_has_role(role, 'USAGE') END),
      quote_ident(current_user)
    FROM pg_class c WHERE oid IN ('engram4j_commits'::regclass, 'engram4j_blobs'::regclass)""";

  /** Raises only the settings that wait for less than the disk of a synchronous standby. */
  private static final String WAIT_FOR_DISKS =
      "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') <> 'remote_apply'";

  private record Table(
      String name, boolean isLogged, boolean isExposed, boolean isHidden, String role) {}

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

  /**
   * Also refuses tables whose rows are hidden from this role, which would pass for an empty store.
   */
  @Override
  public List<UnsafeSetting> unsafeSettings() throws SQLException {
    List<UnsafeSetting> found = new ArrayList<>();
    if (isOff("fsync")) {
      found.add(
          new UnsafeSetting("fsync", "A power cut can corrupt the database.", "Set fsync = on."));
    }
    if (isOff("synchronous_commit")) {
      found.add(
          new UnsafeSetting(
              "synchronous_commit",
              "A crash can lose the newest writes.",
              "Set synchronous_commit = on, if only for this role."));
    }
    List<Table> tables =
        query(
            TABLES,
            row ->
                new Table(
                    row.getString(1),
                    row.getBoolean(2),
                    row.getBoolean(3),
                    row.getBoolean(4),
                    row.getString(5)));
    if (tables.stream().anyMatch(Table::isHidden)) {
      throw new SQLException(
          "Row security hides the tables from this role. As their owner, run:"
              + tables.stream()
                  .filter(Table::isHidden)
                  .map(
                      table ->
                          " CREATE POLICY engram4j ON %s TO %s USING (true);"
                              .formatted(table.name(), table.role()))
                  .collect(joining()));
    }
    for (Table table : tables) {
      if (!table.isLogged()) {
        found.add(
            new UnsafeSetting(
                "unlogged",
                "A crash empties " + table.name() + ".",
                "Run: ALTER TABLE " + table.name() + " SET LOGGED"));
      }
      if (table.isExposed()) {
        found.add(
            new UnsafeSetting(
                "row_security",
                "Every role, or that of a web API, can read " + table.name() + ".",
                "Revoke that, or run: ALTER TABLE " + table.name() + " ENABLE ROW LEVEL SECURITY"));
      }
    }
    return found;
  }

  @Override
  public <T> T writeDurably(Work<T> work) throws SQLException {
    return transact(
        session -> {
          session.execute(WAIT_FOR_DISKS);
          return work.run(session);
        });
  }

  private boolean isOff(String setting) throws SQLException {
    return query("SELECT current_setting(?) = 'off'", row -> row.getBoolean(1), setting).get(0);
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
