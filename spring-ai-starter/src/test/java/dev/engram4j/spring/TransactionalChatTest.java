package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.Embedder;
import dev.engram4j.testing.TestStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Chats that hold a connection of the pool through which their memory is stored. */
class TransactionalChatTest extends AppTestBase {
  private static final int USERS = 12;
  private static final int TURNS = 10;

  @Test
  void twelveUsersWhoChatInsideTransactionsOnAPoolOfFourAllHaveMemory() throws SQLException {
    String url = TestStore.POSTGRES.server();
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(url);
    pool.setSchema("starter_" + Long.toHexString(System.nanoTime()));
    pool.setMaximumPoolSize(4);
    try (Connection connection = pool.getConnection();
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE SCHEMA " + pool.getSchema());
    }

    new ApplicationContextRunner()
        .withUserConfiguration(App.AutoConfigured.class)
        .withPropertyValues(
            "engram4j.use-data-source=true",
            "engram4j.turn-deadline=60s",
            "engram4j.fail-turns=true")
        .withBean(DataSource.class, () -> pool)
        .withBean(ChatModel.class, provider::chatModel)
        .withBean(Embedder.class, () -> App.EMBEDDER, bean -> bean.setDestroyMethodName(""))
        .run(
            context -> {
              ChatClient client = context.getBean(ChatClient.Builder.class).build();
              together(
                  IntStream.range(0, USERS).mapToObj(i -> user(client, pool, "user" + i)).toList());

              Engram memory = context.getBean(Engram.class);
              for (int i = 0; i < USERS; i++) {
                assertThat(memory.episodes(MemoryScope.user("user" + i)).count())
                    .isEqualTo(2 * (1 + TURNS));
              }
            });

    assertThat(provider.requests())
        .filteredOn(request -> request.lastText().contains(DIET))
        .hasSize(USERS * TURNS)
        .allMatch(request -> request.allText().contains("peanuts"));
  }

  /** Tells of an allergy, then asks in new conversations, each turn in a transaction. */
  private static Callable<String> user(ChatClient client, DataSource pool, String name) {
    return () -> {
      for (int turn = 0; turn <= TURNS; turn++) {
        try (Connection connection = pool.getConnection();
            Statement sql = connection.createStatement()) {
          connection.setAutoCommit(false);
          sql.execute("SELECT 1");
          App.withIds(client, name, "chat" + turn)
              .user(turn == 0 ? ALLERGY : DIET)
              .call()
              .content();
          connection.commit();
        }
      }
      return name;
    };
  }

  private static void together(List<Callable<String>> users) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(users.size());
    try {
      for (Future<String> user : threads.invokeAll(users)) {
        user.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }
}
