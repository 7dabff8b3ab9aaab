package dev.engram4j.internal.store;

import java.sql.SQLException;

/** Where a database's connections come from. */
interface SessionSource extends AutoCloseable {

  /** Runs work on a connection in auto-commit mode, waiting for one until the deadline at most. */
  <T> T use(CallDeadline deadline, Database.Work<T> work) throws SQLException;

  /** Closes the connections that are not in use, such as after a restart of their server. */
  void discardIdle();

  @Override
  void close();
}
