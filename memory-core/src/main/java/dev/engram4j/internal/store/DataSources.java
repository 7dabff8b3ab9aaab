package dev.engram4j.internal.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/**
 * Reaches a database through the application's {@link DataSource}.
 *
 * <p>A chat that runs inside a transaction holds one of the pool's connections while it waits for
 * memory, which needs another. Enough such chats hold them all, and wait for each other. So memory
 * uses a {@link ClonedPool} where it can, and borrows from the application's own only otherwise.
 */
final class DataSources {
  private static final String DRAINED =
      "Transactions that wait for memory may hold them all: give memory the database's URL, or a pool of its own.";

  private DataSources() {}

  static ServerDatabase database(DataSource source, Duration timeout) throws SQLException {
    String product;
    String location;
    try (Connection connection = source.getConnection()) {
      product = String.valueOf(connection.getMetaData().getDatabaseProductName());
      location = "the DataSource's " + product + " database " + connection.getCatalog();
    }
    return switch (product) {
      case "PostgreSQL" ->
          new Postgres(sessions(source, Postgres.DESTINATION, timeout), location, timeout);
      case "MySQL", "MariaDB" ->
          new MySql(sessions(source, MySql.DESTINATION, timeout), location, timeout);
      default ->
          throw new IllegalArgumentException(
              "The DataSource must lead to PostgreSQL, MySQL or MariaDB, not "
                  + product
                  + ". For SQLite, give a file path as the store.");
    };
  }

  private static SessionPool sessions(DataSource source, String destinationQuery, Duration timeout)
      throws SQLException {
    PoolTraits traits = PoolTraits.of(source, destinationQuery, timeout);
    String advice = DRAINED;
    try {
      if (hasHikari() && ClonedPool.canClone(source)) {
        return ClonedPool.sessions(source, destinationQuery, traits.destination(), timeout);
      }
    } catch (SQLException e) {
      advice += " The pool could not be cloned. " + e.getMessage();
    }
    Lender lender = new Lender(deadline -> traits.borrow(source, deadline), advice);
    return new SessionPool(lender, Integer.MAX_VALUE, Duration.ZERO);
  }

  private static boolean hasHikari() {
    try {
      Class.forName("com.zaxxer.hikari.HikariDataSource");
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
