package dev.engram4j.cli.internal.importing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.cli.internal.Json;
import dev.engram4j.cli.internal.input.Fields;
import dev.engram4j.cli.internal.input.InputException;
import dev.engram4j.cli.internal.input.RecordHandler;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** Streams the rows of Spring AI's chat table from a live database, which it leaves unchanged. */
final class SpringTable {
  static final String NAME = "SPRING_AI_CHAT_MEMORY";

  private static final int ROWS_PER_FETCH = 500;
  private static final String SQLITE_READ_ONLY = "1";

  private SpringTable() {}

  static void read(String url, RecordHandler handler) {
    var properties = new Properties();
    if (url.startsWith("jdbc:sqlite:")) {
      properties.setProperty("open_mode", SQLITE_READ_ONLY);
    }
    try (Connection database = driverFor(url).connect(url, properties)) {
      // PostgreSQL streams a result only within a transaction.
      database.setAutoCommit(false);
      try (Statement query = database.createStatement()) {
        query.setFetchSize(ROWS_PER_FETCH);
        try (ResultSet rows = query.executeQuery("SELECT * FROM " + NAME)) {
          for (long number = 1; rows.next(); number++) {
            handler.offer(fields(rows), number);
          }
        }
      }
    } catch (SQLException e) {
      // The URL may hold a password.
      throw new InputException(String.valueOf(e.getMessage()).replace(url, "the URL"));
    }
  }

  private static Driver driverFor(String url) {
    try {
      return DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw new InputException(
          "No driver accepts this URL. Those of PostgreSQL and SQLite are built in; from another"
              + " database, dump the table as CSV with a header.");
    }
  }

  private static Fields fields(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    ObjectNode row = Json.object();
    for (int i = 1; i <= columns.getColumnCount(); i++) {
      row.put(columns.getColumnLabel(i), rows.getString(i));
    }
    return new Fields(row);
  }
}
