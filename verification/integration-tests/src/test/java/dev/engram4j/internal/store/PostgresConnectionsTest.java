package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.CoreStoreContract.PATIENT;
import static dev.engram4j.internal.store.CoreStoreContract.bytes;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Patiently.retry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Relay;
import dev.engram4j.testing.Relay.Fate;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The store's own pool, and the real PostgreSQL behind a network that fails. */
class PostgresConnectionsTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int CONNECTIONS = 8;

  private String direct;
  private Relay network;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    direct = TestStore.POSTGRES.freshLocation(folder);
    network = new Relay(direct);
  }

  @AfterEach
  void stop() throws IOException {
    if (network != null) {
      network.close();
    }
  }

  @Test
  void connectionsThatALighterLoadLeavesIdleAreClosedAndAtLastAll() throws Exception {
    ServerDatabase database = database(Duration.ofSeconds(1));
    try (Store store = retry(() -> JdbcStore.open(database, PATIENT))) {
      onEveryConnection(database, "SELECT 1");

      await().until(() -> store.journals("").isEmpty() && network.openConnections() == 1);
      await().until(() -> network.openConnections() == 0);

      assertThat(store.append("a", 1, bytes("x"))).isTrue();
    }
  }

  @Test
  void whenOpenConnectionsGoSilentOnlyTheFirstCallPaysATimeout() throws Exception {
    ServerDatabase database = database(ServerDatabase.MAX_IDLE);
    try (Store store = retry(() -> JdbcStore.open(database, PATIENT))) {
      onEveryConnection(database, "SELECT 1");
      network.breakOpenConnections(Fate.DROPPED);

      assertThatThrownBy(() -> store.journals(""))
          .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isTrue());

      assertThat(Races.run(CONNECTIONS, i -> store.append("j" + i, 1, bytes("x"))))
          .containsOnly(true);
    }
  }

  @Test
  void connectionsThatHaveBecomeReadOnlyAreReplacedUnnoticed() throws Exception {
    ServerDatabase database = database(ServerDatabase.MAX_IDLE);
    try (Store store = retry(() -> JdbcStore.open(database, PATIENT))) {
      onEveryConnection(database, "SET default_transaction_read_only = on");

      assertThat(store.append("a", 1, bytes("x"))).isTrue();
    }
  }

  @Test
  void aSilentHostLeavesTimeToReachTheNextOne() {
    network.goSilent();
    String both = direct.replace("//", "//127.0.0.1:" + network.port() + ",");

    try (Store store = Stores.open(both, StoreOptions.defaults().timeout(Duration.ofSeconds(4)))) {
      assertThat(store.append("a", 1, bytes("x"))).isTrue();
    }
  }

  @Test
  void withNoPoolerInBetweenAFrequentStatementIsPreparedOnTheServer() throws SQLException {
    ServerDatabase database = database(ServerDatabase.MAX_IDLE);
    try (Store store = retry(() -> JdbcStore.open(database, PATIENT))) {
      for (int i = 0; i < 10; i++) {
        store.read("a", 1, 9);
      }

      String sql = "SELECT statement FROM pg_prepared_statements";
      List<String> prepared = database.query(sql, row -> row.getString(1));
      assertThat(prepared).anyMatch(statement -> statement.contains("engram4j_commits"));
    }
  }

  private ServerDatabase database(Duration maxIdle) {
    return Postgres.at(network.location().substring("jdbc:postgresql:".length()), TIMEOUT, maxIdle);
  }

  private void onEveryConnection(ServerDatabase database, String sql) throws Exception {
    Phaser together = new Phaser(CONNECTIONS);
    Races.run(
        CONNECTIONS,
        i -> {
          try {
            return database.write(
                session -> {
                  together.arriveAndAwaitAdvance();
                  return session.execute(sql);
                });
          } catch (SQLException e) {
            together.forceTermination();
            throw new AssertionError(e);
          }
        });
    assertThat(network.openConnections()).isEqualTo(CONNECTIONS);
  }
}
