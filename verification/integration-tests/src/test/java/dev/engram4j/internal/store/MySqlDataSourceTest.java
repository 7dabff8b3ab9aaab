package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.engram4j.durability.OwnServer;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;
import org.mariadb.jdbc.MariaDbDataSource;

/** The contract on the application's pool, with the least convenient server and pool settings. */
@ParameterizedClass
@ValueSource(strings = {"mariadb REPEATABLE_READ", "mysql READ_UNCOMMITTED"})
class MySqlDataSourceTest extends MySqlContract {
  private static final int POOL_SIZE = 4;
  private static final String AWKWARD =
      """
      SET GLOBAL max_allowed_packet = 1048576, default_storage_engine = MyISAM, autocommit = 0,
        collation_server = utf8mb4_unicode_ci, tx_isolation = 'READ-UNCOMMITTED',
        sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,ONLY_FULL_GROUP_BY'""";

  private static OwnServer server;
  private static String serverUrl;

  @Parameter String driverAndIsolation;
  private final List<HikariDataSource> pools = new ArrayList<>();
  private HikariDataSource pool;

  @BeforeAll
  static void startServer(@TempDir Path folder) throws IOException, SQLException {
    TestStore.MARIADB.server();
    server = new OwnServer(TestStore.MARIADB, folder);
    serverUrl = server.start();
    try (Session admin = new Session(DriverManager.getConnection(serverUrl))) {
      admin.execute(AWKWARD);
    }
  }

  @AfterAll
  static void stopServer() throws IOException {
    if (server != null) {
      server.close();
    }
  }

  @Override
  public Supplier<Store> freshStore() {
    String[] choice = driverAndIsolation.split(" ", -1);
    location = TestStore.freshDatabase(serverUrl);
    pool = new HikariDataSource();
    pools.add(pool);
    pool.setJdbcUrl(
        location.replace("jdbc:mariadb", "jdbc:" + choice[0])
            + "&useServerPrepStmts=true&useAffectedRows=true");
    pool.setTransactionIsolation("TRANSACTION_" + choice[1]);
    // MariaDB's driver cannot log in where this is the server's default.
    pool.setConnectionInitSql("SET sql_mode = concat(@@sql_mode, ',EMPTY_STRING_IS_NULL')");
    pool.setAutoCommit(false);
    pool.setMaximumPoolSize(POOL_SIZE);
    return () -> Stores.open(pool, PATIENT);
  }

  @AfterEach
  void closePools() {
    pools.forEach(HikariDataSource::close);
  }

  @Test
  void aUrlWorksOnSuchAServerToo() throws SQLException {
    try (Store direct = Stores.open(pool.getJdbcUrl().replaceFirst("&useServer.*", ""), PATIENT);
        Session other = new Session(DriverManager.getConnection(location))) {
      other.execute("START TRANSACTION", "INSERT INTO engram4j_commits VALUES ('b', 1, 0, 1, 'x')");

      assertThat(direct.append("a", 1, bytes("x"))).isTrue();
      assertThat(store.read("a", 1, 9)).containsExactly(bytes("x"));
      assertThat(direct.append("a", 2, quotes(THREE_PARTS))).isTrue();
      assertThat(store.read("a", 2, 9)).containsExactly(quotes(THREE_PARTS));
      assertThat(direct.journals("")).containsExactly("a");
    }
  }

  @Test
  void aPacketLimitBelowAMebibyteIsRefusedOnOpening() throws SQLException {
    execute("SET GLOBAL max_allowed_packet = 524288");
    try {
      assertThatThrownBy(() -> Stores.open(location, PATIENT))
          .hasMessageContaining("max_allowed_packet is 524288. Raise it to 1M");
    } finally {
      execute(AWKWARD);
    }
  }

  @Test
  void theApplicationMayHoldEveryConnection() throws SQLException {
    List<Connection> held = new ArrayList<>();
    while (held.size() < POOL_SIZE) {
      held.add(pool.getConnection());
    }

    assertThat(store.append("a", 1, bytes("x"))).isTrue();

    for (Connection connection : held) {
      connection.close();
    }
  }

  @Test
  void aCallersTransactionIsNeitherJoinedNorCommitted() throws SQLException {
    execute("CREATE TABLE orders (id int) ENGINE = InnoDB", "DROP TABLE engram4j_blobs");
    try (Session caller = new Session(pool.getConnection())) {
      caller.execute("INSERT INTO orders VALUES (1)");

      try (Store joined = Stores.open(joining(caller.connection()), PATIENT)) {
        joined.putBlobs("a", Map.of("k", bytes("v")));
      }
      caller.connection().rollback();

      assertThat(caller.query("SELECT id FROM orders", row -> row.getInt(1))).isEmpty();
      assertThat(store.blobKeys("a")).containsExactly("k");
    }
  }

  /** Hands this thread its open transaction, as Spring's transaction-aware proxy does. */
  private DataSource joining(Connection transaction) {
    Thread caller = Thread.currentThread();
    Connection unclosable =
        (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) ->
                    method.getName().equals("close")
                        ? null
                        : method.invoke(transaction, arguments));
    return new MariaDbDataSource() {
      @Override
      public Connection getConnection() throws SQLException {
        return Thread.currentThread().equals(caller) ? unclosable : pool.getConnection();
      }
    };
  }
}
