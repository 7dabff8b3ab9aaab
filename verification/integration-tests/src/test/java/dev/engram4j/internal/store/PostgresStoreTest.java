package dev.engram4j.internal.store;

import static dev.engram4j.testing.Patiently.retry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.TestStore;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PostgresStoreTest extends CoreStoreContract {
  private String location;

  @Override
  public Supplier<Store> freshStore() {
    location = TestStore.POSTGRES.freshLocation(folder);
    return () -> Stores.open(location, PATIENT);
  }

  @Test
  void withSchemaCreationOffOnlyExistingTablesOpen() {
    StoreOptions frozen = PATIENT.createSchema(false);
    Stores.open(location, frozen).close();

    assertThatThrownBy(() -> Stores.open(TestStore.POSTGRES.freshLocation(folder), frozen))
        .hasMessageContainingAll("engram4j_commits", "schema creation is off");
  }

  @Test
  void connectionsThatTheServerDroppedAreReplacedUnnoticed() throws Exception {
    String name = UUID.randomUUID().toString();
    try (Store named = Stores.open(location + "&ApplicationName=" + name, PATIENT);
        Connection admin = DriverManager.getConnection(location);
        Statement statement = admin.createStatement()) {
      Races.run(8, i -> named.append("j" + i, 1, bytes("x")));
      statement.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = '"
              + name
              + "'");

      assertThat(named.journals("j")).hasSize(8);
    }
  }

  @Test
  void aStatementThatHangsTimesOutAsRetryable() throws SQLException {
    try (Store hasty = retry(() -> Stores.open(location, PATIENT.timeout(Duration.ofSeconds(2))));
        Connection admin = DriverManager.getConnection(location);
        Statement statement = admin.createStatement()) {
      statement.execute("BEGIN; LOCK TABLE engram4j_commits");

      assertThatThrownBy(() -> hasty.read("a", 1, 9))
          .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isTrue());
    }
  }

  @Test
  void aWrongPasswordIsMaskedInTheError() {
    assertThatThrownBy(() -> Stores.open(location + "&user=nobody&password=s3cret", PATIENT))
        .hasMessageContainingAll("password=***", "nobody")
        .satisfies(e -> assertThat(StoresTest.trace(e)).doesNotContain("s3cret"))
        .isInstanceOfSatisfying(EngramException.class, e -> assertThat(e.isRetryable()).isFalse());
  }
}
