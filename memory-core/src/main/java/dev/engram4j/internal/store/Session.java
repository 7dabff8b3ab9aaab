package dev.engram4j.internal.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A connection with its prepared statements, used by one thread at a time. */
final class Session implements AutoCloseable {

  /** Reads the current row. */
  @FunctionalInterface
  interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Changes a session's settings. */
  @FunctionalInterface
  interface Setup {
    void run(Session session) throws SQLException;
  }

  private final Connection connection;
  private final Map<String, PreparedStatement> statements = new HashMap<>();
  private final Deque<Setup> beforeClosing = new ArrayDeque<>();

  Session(Connection connection) {
    this.connection = connection;
  }

  /** Returns a session that has been set up. If that fails, the connection is closed. */
  static Session open(Connection connection, Setup setUp) throws SQLException {
    Session session = new Session(connection);
    try {
      setUp.run(session);
      return session;
    } catch (SQLException | RuntimeException e) {
      try (session) {
        throw e;
      }
    }
  }

  /** Adds a step that puts a setting back. The last to be added runs first. */
  void beforeClosing(Setup undo) {
    beforeClosing.push(undo);
  }

  /** Limits the wait for each of a server's answers to the time that is left now. */
  void answerBy(CallDeadline deadline) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, deadline.millisLeft());
  }

  Connection connection() {
    return connection;
  }

  <T> List<T> query(String sql, RowReader<T> reader, Object... arguments) throws SQLException {
    PreparedStatement statement = bind(sql, arguments);
    List<T> rows = new ArrayList<>();
    try (ResultSet result = statement.executeQuery()) {
      while (result.next()) {
        rows.add(reader.read(result));
      }
    }
    return rows;
  }

  int update(String sql, Object... arguments) throws SQLException {
    PreparedStatement statement = bind(sql, arguments);
    int changed = statement.executeUpdate();
    // A cached statement would keep the payload alive.
    statement.clearParameters();
    return changed;
  }

  /** Runs a statement whose text varies too much to keep it prepared. */
  int updateOnce(String sql, Object... arguments) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments);
      return statement.executeUpdate();
    }
  }

  /** Runs one statement for each row of arguments, and returns the number of rows. */
  int batch(String sql, List<Object[]> rows) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (Object[] row : rows) {
        bind(statement, row);
        statement.addBatch();
      }
      return statement.executeBatch().length;
    }
  }

  /** Runs statements that take no arguments, and returns their number. */
  int execute(String... script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : script) {
        statement.execute(sql);
      }
    }
    return script.length;
  }

  /** Closes the connection, and its statements with it. */
  @Override
  public void close() throws SQLException {
    try (connection) {
      while (!beforeClosing.isEmpty() && !connection.isClosed()) {
        beforeClosing.pop().run(this);
      }
    }
  }

  private PreparedStatement bind(String sql, Object[] arguments) throws SQLException {
    PreparedStatement statement = statements.get(sql);
    if (statement == null) {
      statement = connection.prepareStatement(sql);
      statements.put(sql, statement);
    }
    bind(statement, arguments);
    return statement;
  }

  private static void bind(PreparedStatement statement, Object[] arguments) throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
  }
}
