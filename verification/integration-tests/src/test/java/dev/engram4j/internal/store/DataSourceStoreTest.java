package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.TestStore;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

/** The contract on the least convenient pool: auto-commit off, serializable, nothing reset. */
class DataSourceStoreTest extends CoreStoreContract {
  private final Queue<Connection> all = new ConcurrentLinkedQueue<>();

  @Override
  public Supplier<Store> freshStore() {
    StrictPool pool = new StrictPool();
    pool.setUrl(TestStore.POSTGRES.freshLocation(folder));
    return () -> Stores.open(pool, PATIENT);
  }

  @AfterEach
  void connectionsCameBackAsTheyWereLent() throws SQLException {
    for (Connection connection : all) {
      try (connection) {
        assertThat(connection.getAutoCommit()).isFalse();
        assertThat(connection.getNetworkTimeout()).isZero();
        assertThat(connection.unwrap(PGConnection.class).getPrepareThreshold()).isEqualTo(5);
      }
    }
  }

  @Test
  void anotherDatabaseIsRefusedByName() {
    assertThatThrownBy(() -> Stores.open(new SQLiteDataSource(), PATIENT))
        .hasMessageContaining("must lead to PostgreSQL, MySQL or MariaDB, not SQLite");
  }

  private final class StrictPool extends PGSimpleDataSource {
    private final Queue<Connection> idle = new ConcurrentLinkedQueue<>();

    @Override
    public Connection getConnection() throws SQLException {
      Connection reused = idle.poll();
      Connection real = reused != null ? reused : connect();
      return (Connection)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, arguments) -> {
                try {
                  return method.getName().equals("close")
                      ? idle.add(real)
                      : method.invoke(real, arguments);
                } catch (InvocationTargetException e) {
                  throw e.getCause();
                }
              });
    }

    private Connection connect() throws SQLException {
      Connection connection = super.getConnection();
      connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      connection.setAutoCommit(false);
      all.add(connection);
      return connection;
    }
  }
}
