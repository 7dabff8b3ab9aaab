package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** What it costs to bring an owner into the cache and to keep them there. */
final class Loading {
  private static final int WARM_UP_LOADS = 3;
  private static final int TIMED_LOADS = 9;

  private Loading() {}

  static void heap(int episodes, Fixtures fixtures, Report report) throws IOException {
    report.heading("Heap of an owner with %,d short episodes", episodes);
    List<Message> messages = fixtures.text().shortMessages(episodes);
    String store =
        fixtures.store(
            "short-" + episodes, memory -> Fixtures.fill(memory, Fixtures.OWNER, messages, 2));
    String question = fixtures.text().exchange(0).question();

    // The first recall of a JVM also loads what all owners share.
    try (Engram memory = Fixtures.strict(fixtures.emptyStore()).build()) {
      Fixtures.fill(memory, Fixtures.OWNER, messages.subList(0, 1), 1);
      memory.flush();
      memory.recall(Fixtures.OWNER, question);
    }
    try (Engram memory = Fixtures.strict(store).build()) {
      long before = Footprint.liveHeap();
      memory.recall(Fixtures.OWNER, question);
      memory.flush();
      long after = Footprint.liveHeap();

      report.figure(
          "characters in an episode",
          messages.stream().mapToInt(message -> message.text().length()).average().orElseThrow());
      report.atMost("bytes an episode", (after - before) / (double) episodes, 5_000);
    }
  }

  static void cold(int episodes, Fixtures fixtures, Report report)
      throws IOException, SQLException {
    report.heading("First recall of a cold owner with %,d episodes, on SQLite", episodes);
    String store = fixtures.storeOfOneOwner(episodes);
    List<Exchange> exchanges = fixtures.text().exchanges(WARM_UP_LOADS + TIMED_LOADS);
    Precomputed embedder = new Precomputed(exchanges);
    Samples raw = new Samples();
    Samples ours = new Samples();

    for (int round = 0; round < exchanges.size(); round++) {
      String question = exchanges.get(round).question();
      long read = timeToReadEveryRow(store);
      try (Engram memory = Fixtures.strict(store).embedder(embedder).build()) {
        long load = Samples.time(() -> memory.recall(Fixtures.OWNER, question));
        memory.flush();
        if (round == 0) {
          report.figure("the first load of this JVM, in ms", load / 1e6);
        }
        if (round >= WARM_UP_LOADS) {
          raw.add(read);
          ours.add(load);
        }
      }
    }
    report.time("reading the rows with JDBC", raw);
    report.time("Engram4j", ours);
    report.atMost("times the raw read at p50", ours.p50() / raw.p50(), 3);
    report.atMost("texts embedded again", embedder.others(), 0);
  }

  /** The store holds one owner, so its rows are the owner's. */
  private static long timeToReadEveryRow(String file) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = database.createStatement()) {
      List<String> tables = new ArrayList<>();
      try (ResultSet names =
          statement.executeQuery("SELECT name FROM sqlite_schema WHERE type = 'table'")) {
        while (names.next()) {
          tables.add(names.getString(1));
        }
      }
      long start = System.nanoTime();
      for (String table : tables) {
        try (ResultSet rows = statement.executeQuery("SELECT * FROM " + table)) {
          int columns = rows.getMetaData().getColumnCount();
          while (rows.next()) {
            for (int column = 1; column <= columns; column++) {
              rows.getObject(column);
            }
          }
        }
      }
      return System.nanoTime() - start;
    }
  }
}
