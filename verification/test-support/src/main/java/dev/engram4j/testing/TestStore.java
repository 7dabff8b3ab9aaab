package dev.engram4j.testing;

import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/**
 * The real stores, for use with {@code @EnumSource}. The servers are those that {@code .ci/servers
 * start} names in the environment. Without one its tests are skipped, or fail if {@code
 * ENGRAM4J_REQUIRE_SERVERS} is true. PostgreSQL and MariaDB need their drivers on the test class
 * path.
 */
public enum TestStore {
  SQLITE,
  REDIS,
  CHROMA,
  POSTGRES,
  MARIADB;

  /** Options under which no call times out on a slow machine. */
  public static final StoreOptions PATIENT = StoreOptions.defaults().timeout(Patiently.LIMIT);

  /** Returns the location of a new, empty store. Only SQLite uses the folder. */
  public String freshLocation(Path folder) {
    String name = freshName();
    return switch (this) {
      case SQLITE -> folder.resolve(name + ".db").toString();
      case REDIS -> with(server(), "prefix=" + name);
      case CHROMA -> with(server(), "catalog=true&collection=" + name);
      case POSTGRES -> with(withSchema(server(), name), "currentSchema=" + name);
      case MARIADB -> freshDatabase(server());
    };
  }

  /** Returns the location of a new, empty database on a MariaDB or MySQL server. */
  public static String freshDatabase(String server) {
    String name = freshName();
    return withSchema(server, name).replaceFirst("(//[^/]+/)[^?]*", "$1" + name);
  }

  /** Opens a new, empty store. */
  public Store openFresh(Path folder) {
    return Stores.open(freshLocation(folder), PATIENT);
  }

  /** Returns the location of this store's server, or skips the calling test. */
  public String server() {
    String location = System.getenv().getOrDefault("ENGRAM4J_TEST_" + name(), "");
    Prerequisites.require(!location.isBlank(), "the servers. Run: eval \"$(.ci/servers start)\"");
    return location;
  }

  private static String freshName() {
    return "test_" + UUID.randomUUID().toString().replace("-", "");
  }

  private static String with(String location, String parameter) {
    return location + (location.contains("?") ? "&" : "?") + parameter;
  }

  private static String withSchema(String url, String schema) {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE SCHEMA " + schema);
      return url;
    } catch (SQLException e) {
      throw new AssertionError("Could not create a schema on the test server", e);
    }
  }
}
