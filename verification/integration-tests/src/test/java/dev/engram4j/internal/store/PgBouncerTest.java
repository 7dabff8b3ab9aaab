package dev.engram4j.internal.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.MemoryScope;
import dev.engram4j.durability.OwnServer;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The contract behind the real PgBouncer in transaction mode, with no parameter in the URL. */
class PgBouncerTest extends CoreStoreContract {
  private static OwnServer server;
  private static String direct;
  private static String pooled;

  private String location;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    TestStore.POSTGRES.server();
    server = new OwnServer(TestStore.POSTGRES, folder);
    direct = server.start();
    pooled = server.startPgBouncer();
  }

  @AfterAll
  static void stop() throws IOException {
    if (server != null) {
      server.close();
    }
  }

  /** PgBouncer refuses {@code currentSchema}, so each test has a database. */
  @Override
  public Supplier<Store> freshStore() {
    String name = "test_" + UUID.randomUUID().toString().replace("-", "");
    try (Connection connection = DriverManager.getConnection(direct);
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    location = pooled.replace("/postgres?", "/" + name + "?");
    return () -> Stores.open(location, PATIENT);
  }

  @Test
  void manyOwnersWriteRecallAndEraseThroughAUrl() throws Exception {
    chat(Engram.builder().store(location));
  }

  @Test
  void manyOwnersWriteRecallAndEraseThroughTheApplicationsPool() throws Exception {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(location);
      chat(Engram.builder().store(pool));
    }
  }

  private static void chat(EngramBuilder builder) throws Exception {
    try (Engram memory = builder.embedder(new WordEmbedder()).build()) {
      Races.run(
          8,
          i -> {
            MemoryScope owner = MemoryScope.user("user" + i);
            for (int turn = 0; turn < 10; turn++) {
              String word = "kayak" + i + "x" + turn;
              memory.record(owner.conversation("c" + turn), "The " + word + " is green", "Noted");
              assertThat(memory.recall(owner, word).asPrompt()).contains(word);
            }
            memory.eraseConversation(owner.conversation("c0"));
            assertThat(memory.episodes(owner).count()).isEqualTo(18);
            return owner;
          });
    }
  }
}
