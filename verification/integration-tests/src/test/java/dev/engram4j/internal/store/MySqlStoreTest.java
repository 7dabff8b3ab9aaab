package dev.engram4j.internal.store;

import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Patiently.retry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Resources;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Relay;
import dev.engram4j.testing.TestStore;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Both drivers on MariaDB, and on MySQL too if {@code ENGRAM4J_TEST_MYSQL} names a server. */
@ParameterizedClass
@MethodSource("routes")
class MySqlStoreTest extends MySqlContract {
  private static final String MYSQL = System.getenv("ENGRAM4J_TEST_MYSQL");
  private static final StoreOptions HASTY = StoreOptions.defaults().timeout(Duration.ofSeconds(2));

  record Route(boolean toMySql, String scheme) {
    String server() {
      // MariaDB's driver uses no TLS unless asked, and MySQL's login needs it.
      String tls = scheme.equals("mariadb") ? "&sslMode=trust" : "";
      String url = toMySql ? MYSQL + tls : TestStore.MARIADB.server();
      return url.replaceFirst("jdbc:\\w+", "jdbc:" + scheme);
    }
  }

  @Parameter Route route;

  static Stream<Route> routes() {
    return Stream.of(false, true)
        .filter(toMySql -> !toMySql || MYSQL != null)
        .flatMap(toMySql -> Stream.of(new Route(toMySql, "mariadb"), new Route(toMySql, "mysql")));
  }

  @Override
  public Supplier<Store> freshStore() {
    location = TestStore.freshDatabase(route.server());
    return () -> Stores.open(location, PATIENT);
  }

  @Test
  void theLargestPayloadIsKeptThoughItExceedsThePacketLimit() {
    byte[] payload = quotes(64 << 20);

    assertThat(store.append("a", 1, payload)).isTrue();

    assertThat(Arrays.mismatch(store.read("a", 1, 9).get(0), payload)).isEqualTo(-1);
  }

  @Test
  void withSchemaCreationOffOnlyTheShippedTablesOpen() throws SQLException {
    StoreOptions frozen = PATIENT.createSchema(false);
    execute("DROP TABLE engram4j_commits, engram4j_blobs");
    assertThatThrownBy(() -> Stores.open(location, frozen))
        .hasMessageContainingAll("engram4j_commits", "schema creation is off");

    String file = Resources.text(Store.class, "/dev/engram4j/schema/mysql/R__engram4j.sql");
    execute((file + file).strip().split(";", 0));

    try (Store opened = Stores.open(location, frozen)) {
      assertThat(opened.append("a", 1, bytes("x"))).isTrue();
    }
  }

  @Test
  void tablesThatCouldKeepHalfAWriteAreRefused() throws SQLException {
    execute("ALTER TABLE engram4j_blobs ENGINE = MyISAM");
    assertThatThrownBy(this::anotherInstance)
        .hasMessageContaining("ALTER TABLE engram4j_blobs ENGINE = InnoDB");

    execute("ALTER TABLE engram4j_blobs ENGINE = InnoDB, MODIFY payload blob");
    assertThatThrownBy(this::anotherInstance)
        .hasMessageContainingAll("engram4j_blobs", "mediumblob");
  }

  @Test
  void aUrlWithoutADatabaseIsRefused() {
    assertThatThrownBy(() -> Stores.open(location.replaceFirst("/\\w+\\?", "?"), PATIENT))
        .hasMessageContaining("No database is chosen");
  }

  /** The racers share a lock on the row that is rolled back, so all but one are deadlocked. */
  @Test
  void appendsThatDeadlockOverAnAbandonedSlotHaveOneWinner() throws Exception {
    try (Session abandoner = new Session(DriverManager.getConnection(location))) {
      abandoner.execute(
          "START TRANSACTION", "INSERT INTO engram4j_commits VALUES ('a', 1, 0, 1, 'x')");
      List<CompletableFuture<Boolean>> appends =
          Stream.of(1, 2, 3)
              .map(
                  i ->
                      CompletableFuture.supplyAsync(
                          () -> store.append("a", 1, noise(i, 9)),
                          task -> new Thread(task).start()))
              .toList();
      await().until(() -> otherConnections(abandoner, "command = 'Query'").size() == 3);

      abandoner.execute("ROLLBACK");

      assertThat(appends.stream().map(CompletableFuture::join)).containsOnlyOnce(true);
    }
  }

  @Test
  void connectionsThatTheServerDroppedAreReplacedUnnoticed() throws Exception {
    Races.run(8, i -> store.append("j" + i, 1, bytes("x")));
    try (Session admin = new Session(DriverManager.getConnection(location))) {
      List<Long> ids = otherConnections(admin, "true");
      assertThat(ids).isNotEmpty();
      admin.execute(ids.stream().map(id -> "KILL " + id).toArray(String[]::new));
    }

    store.putBlobs("a", Map.of("k", bytes("v")));
    assertThat(store.journals("j")).hasSize(8);
  }

  @Test
  void aStatementThatHangsTimesOutAsRetryable() throws SQLException {
    try (Store hasty = retry(() -> Stores.open(location, HASTY));
        Session admin = new Session(DriverManager.getConnection(location))) {
      admin.execute("LOCK TABLES engram4j_commits WRITE, engram4j_blobs WRITE");

      assertRetryable(() -> hasty.read("a", 1, 9));
      assertRetryable(() -> hasty.putBlobs("a", Map.of("k", bytes("v"))));
    }
  }

  @Test
  void aServerThatIsSilentAtLoginTimesOutAsRetryable() throws Exception {
    try (Relay network = new Relay(location)) {
      network.goSilent();

      assertRetryable(() -> Stores.open(network.location(), HASTY).close());
    }
  }

  @Test
  void aWrongPasswordIsMaskedInTheError() {
    assertThatThrownBy(() -> Stores.open(location + "&password=s3cret", PATIENT))
        .hasMessageContainingAll("password=***", "Access denied")
        .satisfies(e -> assertThat(StoresTest.trace(e)).doesNotContain("s3cret"))
        .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isFalse());
  }

  private static void assertRetryable(Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOfSatisfying(
            EngramException.class,
            e -> assertThat(e.isRetryable()).as(StoresTest.trace(e)).isTrue());
  }

  private List<Long> otherConnections(Session admin, String condition) throws SQLException {
    // MySQL's information_schema.processlist fails on a statement that holds binary data.
    String list = route.toMySql() ? "performance_schema" : "information_schema";
    return admin.query(
        "SELECT id FROM %s.processlist WHERE db = database() AND id <> connection_id() AND %s"
            .formatted(list, condition),
        row -> row.getLong(1));
  }
}
