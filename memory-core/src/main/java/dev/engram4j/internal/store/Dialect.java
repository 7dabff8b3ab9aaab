package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNullElse;

import java.sql.SQLException;
import java.util.stream.Stream;

/** What differs between database servers: the tables, and what a failure means. */
interface Dialect {

  Tables tables(Database database);

  boolean hasSchema(Database database) throws SQLException;

  /** Creates the tables, safely even while other instances do the same. */
  void createSchema(Database database) throws SQLException;

  /** Returns a query for the text of what decides a connection's tables and rights. */
  String destinationQuery();

  /** Whether a connection is broken, or leads to a server that is no longer the primary. */
  boolean isStale(SQLException failure);

  /** Whether the server rolled a transaction back in favour of another. */
  boolean isLostRace(SQLException failure);

  /** Whether the server lacked a resource, or gave up on a lock or a statement. */
  boolean isOverloaded(SQLException failure);

  static boolean hasState(SQLException failure, String... prefixes) {
    return Stream.of(prefixes).anyMatch(requireNonNullElse(failure.getSQLState(), "")::startsWith);
  }
}
