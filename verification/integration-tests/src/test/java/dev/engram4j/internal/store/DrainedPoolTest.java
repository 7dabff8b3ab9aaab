package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.CoreStoreContract.bytes;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Patiently.retry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Relay;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.ds.PGSimpleDataSource;

/** Memory on a pool of four whose connections the application holds. */
class DrainedPoolTest {
  private static final StoreOptions HASTY = StoreOptions.defaults().timeout(Duration.ofSeconds(2));
  private static final int SIZE = 4;

  private final HikariDataSource pool = new HikariDataSource();
  private final List<Connection> held = new ArrayList<>();
  private String schema;
  private Relay network;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    network = new Relay(TestStore.POSTGRES.freshLocation(folder));
    String[] urlAndSchema = network.location().split("&currentSchema=", -1);
    schema = urlAndSchema[1];
    pool.setJdbcUrl(urlAndSchema[0]);
    pool.setSchema(schema);
    pool.setMaximumPoolSize(SIZE);
    // The pool never gives up, so only the store's own timeout can end a wait.
    pool.setConnectionTimeout(0);
  }

  @AfterEach
  void stop() throws IOException {
    pool.close();
    if (network != null) {
      network.close();
    }
  }

  @Test
  void twelveUsersWhoChatInsideTransactionsAllHaveMemory() throws Exception {
    try (Engram memory = Engram.builder().store(pool).embedder(new WordEmbedder()).build()) {
      Races.run(
          12,
          i -> {
            MemoryScope user = MemoryScope.user("user" + i);
            for (int turn = 0; turn < 10; turn++) {
              String word = "kayak" + i + "x" + turn;
              inTransactionThatRollsBack(
                  () -> {
                    memory.record(user, "The " + word + " is green", "Noted");
                    assertThat(memory.recall(user, word).asPrompt()).contains(word);
                  });
            }
            assertThat(memory.episodes(user).count()).isEqualTo(20);
            return user;
          });
    }
    awaitThatMemoryHoldsNothing();
  }

  @Test
  void theApplicationMayHoldEveryConnectionAndWhatIsWrittenMeanwhileIsInTheSameTables()
      throws SQLException {
    try (Store store = retry(() -> Stores.open(pool, HASTY))) {
      drain();

      assertThat(store.append("a", 1, bytes("x"))).isTrue();

      try (Statement statement = held.get(0).createStatement()) {
        assertThat(statement.executeQuery("SELECT 1 FROM engram4j_commits").next()).isTrue();
      }
    }
    await().until(() -> network.openConnections() == SIZE);
  }

  @Test
  void aPoolThatCannotBeClonedIsNamedAsTheCauseAndUsedAgainOnceItIsFree() throws SQLException {
    try (Store store = retry(() -> Stores.open(new OtherPool(), HASTY))) {
      drain();

      assertThatThrownBy(() -> store.read("a", 1, 9))
          .hasMessageContainingAll("pool lent no connection in 2000 ms", "Transactions", "URL")
          .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isTrue());

      for (Connection connection : held) {
        connection.close();
      }
      assertThat(store.append("a", 1, bytes("x"))).isTrue();
      awaitThatMemoryHoldsNothing();
    }
  }

  @Test
  void aCloneThatWouldMissTheSchemaThatAWrapperChoosesIsNotUsed() throws SQLException {
    pool.setSchema("pg_catalog");
    try (Store store = retry(() -> Stores.open(new SchemaChoosingWrapper(), HASTY))) {
      drain();

      assertThatThrownBy(() -> store.append("a", 1, bytes("x")))
          .hasMessageContainingAll("pool lent no connection", "pg_catalog", schema);
    }
  }

  @Test
  void aPoolWhoseCloneCannotConnectLendsItsOwnConnections() throws SQLException {
    AtomicBoolean serverIsFull = new AtomicBoolean();
    PGSimpleDataSource server =
        new PGSimpleDataSource() {
          @Override
          public Connection getConnection(String user, String password) throws SQLException {
            if (serverIsFull.get()) {
              throw new SQLException("too many clients");
            }
            return super.getConnection(user, password);
          }
        };
    server.setUrl(pool.getJdbcUrl());
    pool.setDataSource(server);
    pool.getConnection().close();
    serverIsFull.set(true);

    try (Store store = retry(() -> Stores.open(pool, HASTY))) {
      assertThat(store.append("a", 1, bytes("x"))).isTrue();
    }
  }

  @Test
  void aDatabaseThatIsDownIsNotTakenForADrainedPool() throws Exception {
    try (Store store = retry(() -> Stores.open(pool, HASTY))) {
      drain();
      network.close();

      assertThatThrownBy(() -> store.read("a", 1, 9))
          .hasMessageContaining("refused")
          .hasMessageNotContaining("Transactions");
    }
  }

  private void drain() throws SQLException {
    while (held.size() < SIZE) {
      held.add(pool.getConnection());
    }
  }

  private void inTransactionThatRollsBack(Runnable chat) {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("SELECT 1");
      chat.run();
      connection.rollback();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private void awaitThatMemoryHoldsNothing() {
    HikariPoolMXBean state = pool.getHikariPoolMXBean();
    await().until(() -> state.getActiveConnections() + state.getThreadsAwaitingConnection() == 0);
  }

  /** A real pool that does not say what it is. */
  private class OtherPool extends PGSimpleDataSource {
    @Override
    public Connection getConnection() throws SQLException {
      return pool.getConnection();
    }
  }

  private final class SchemaChoosingWrapper extends OtherPool {
    @Override
    public Connection getConnection() throws SQLException {
      Connection connection = super.getConnection();
      connection.setSchema(schema);
      return connection;
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
      return pool.isWrapperFor(type);
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
      return pool.unwrap(type);
    }
  }
}
