package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.testing.Relay;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** A real PostgreSQL primary and its asynchronous standby, which change places at a failover. */
final class PostgresPair implements AutoCloseable {
  private OwnServer primary;
  private OwnServer standby;
  private String primaryUrl;
  private String standbyUrl;
  private Relay replication;

  PostgresPair(Path folder) throws IOException {
    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
    primary = new OwnServer(TestStore.POSTGRES, Files.createDirectory(folder.resolve("a")));
    standby = new OwnServer(TestStore.POSTGRES, Files.createDirectory(folder.resolve("b")));
  }

  /** Starts the primary, and returns a URL that names both servers. */
  String start() throws IOException {
    primaryUrl = primary.start();
    return primaryUrl.replace("//", "//127.0.0.1:" + standby.port() + ",");
  }

  /** Builds the standby from a backup of the primary. */
  void startStandby() throws IOException {
    replication = new Relay(primaryUrl);
    standbyUrl = standby.startAsStandbyOf(primary, replication.port());
  }

  /** Waits until the standby has every write that has returned so far. */
  void awaitStandby() throws SQLException {
    String written = query(primaryUrl, "SELECT pg_current_wal_flush_lsn()::text");
    awaitOnStandby("pg_last_wal_replay_lsn() >= '" + written + "'");
  }

  /** From now on, what the primary commits does not reach the standby. */
  void cutReplication() {
    replication.goSilent();
  }

  void killPrimary() throws IOException {
    primary.kill();
    replication.close();
  }

  /** Returns the bytes of every commit that the standby has. */
  String commitsOnStandby() throws SQLException {
    return query(standbyUrl, "SELECT string_agg(payload, '') FROM engram4j_commits");
  }

  void promoteStandby() throws SQLException {
    assertThat(query(standbyUrl, "SELECT pg_promote()::text")).isEqualTo("true");
    OwnServer dead = primary;
    primary = standby;
    primaryUrl = standbyUrl;
    standby = dead;
  }

  @Override
  public void close() throws IOException {
    try {
      if (replication != null) {
        replication.close();
      }
      standby.close();
    } finally {
      primary.close();
    }
  }

  private void awaitOnStandby(String condition) {
    await().until(() -> query(standbyUrl, "SELECT (" + condition + ")::text").equals("true"));
  }

  private static String query(String url, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return new String(row.getBytes(1), ISO_8859_1);
    }
  }
}
