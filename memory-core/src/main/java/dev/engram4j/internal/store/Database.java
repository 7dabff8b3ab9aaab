package dev.engram4j.internal.store;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.UnsafeSetting;
import java.sql.SQLException;
import java.util.List;

/** What differs between SQL databases: connections, transactions, the schema and failures. */
interface Database extends AutoCloseable {

  /** Statements that are safe to run again. */
  @FunctionalInterface
  interface Work<T> {
    T run(Session session) throws SQLException;
  }

  /** Returns the store whose statements suit this database's tables. */
  JdbcStore newStore();

  /** Runs one query. */
  <T> List<T> query(String sql, Session.RowReader<T> reader, Object... arguments)
      throws SQLException;

  /** Runs statements that each commit by themselves. */
  <T> T write(Work<T> work) throws SQLException;

  /** Runs statements that commit together, which costs one flush to disk. */
  <T> T transact(Work<T> work) throws SQLException;

  /** Runs a statement that must outlive a crash and a failover, whatever other writes may risk. */
  default <T> T writeDurably(Work<T> work) throws SQLException {
    return write(work);
  }

  boolean hasSchema() throws SQLException;

  /** Returns the settings under which this database can lose or expose the tables, which exist. */
  List<UnsafeSetting> unsafeSettings() throws SQLException;

  /** Creates the tables, safely even while other instances do the same. */
  void createSchema() throws SQLException;

  /** See {@link Store#scrub}. */
  void scrub() throws SQLException;

  /**
   * Sets whether this thread's writes may stay unflushed, and its scrubs be skipped. The next scrub
   * after that makes up for both.
   */
  default void deferDurability(boolean defer) {}

  /** See {@link StoreExtras#tryInTransaction}. */
  default boolean tryInTransaction(Runnable work) throws SQLException {
    return false;
  }

  /** Whether a failure may pass by itself. */
  boolean isTransient(SQLException failure);

  boolean isRemote();

  String location();

  @Override
  void close();
}
