package dev.engram4j.benchmarks.speed;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;

/** Watches an idle memory's background indexing work off what a load has left on SQLite. */
final class CatchingUp {
  /** A long backlog takes longer than the load that made it, so the rest is worked out. */
  private static final Duration WATCHED = Duration.ofMinutes(1);

  private CatchingUp() {}

  static void report(String file, long episodes, Report report)
      throws SQLException, InterruptedException {
    try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file)) {
      long backlog = Math.max(0, episodes - indexed(database));
      long left = backlog;
      long start = System.nanoTime();
      while (left > 0 && System.nanoTime() - start < WATCHED.toNanos()) {
        Thread.sleep(WATCHED.toMillis() / 20);
        left = Math.max(0, episodes - indexed(database));
      }
      double seconds = (System.nanoTime() - start) / 1e9;
      report.figure("episodes without vectors when the load ends", (double) backlog);
      report.figure("of those, indexed while watched", (double) (backlog - left));
      report.figure(
          "seconds to catch up" + (left > 0 ? ", at that rate" : ""),
          left > 0 ? seconds * backlog / (backlog - left) : seconds);
    }
  }

  /** The few facts that were drawn have vectors too, and count as episodes. */
  private static long indexed(Connection database) throws SQLException {
    try (Statement statement = database.createStatement();
        ResultSet count =
            statement.executeQuery(
                "SELECT count(*) FROM engram4j_blobs WHERE name LIKE 'v%' AND name NOT LIKE '%.s'")) {
      return count.next() ? count.getLong(1) : 0;
    }
  }
}
