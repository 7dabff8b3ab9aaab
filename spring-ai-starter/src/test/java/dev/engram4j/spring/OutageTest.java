package dev.engram4j.spring;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.test.util.ReflectionTestUtils;

class OutageTest extends AppTestBase {
  /** Runs a statement past the library, as an operator's mistake would. */
  private void sql(String statement) throws SQLException {
    try (Connection connection =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("memory.db"));
        Statement sql = connection.createStatement()) {
      sql.execute(statement);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aChatGoesOnFromTheCacheAndTheTurnIsStoredOnceItIsBack(Mode mode) throws SQLException {
    App app = start("engram4j.fail-turns=false");
    MeterRegistry meters = new SimpleMeterRegistry();
    app.bean(MeterBinder.class).bindTo(meters);
    app.say("ann", "chat", ALLERGY);
    sql("ALTER TABLE engram4j_commits RENAME TO elsewhere");

    assertThat(mode.contextOf(app.as("ann", "new").user(DIET)))
        .containsKey("engram4j_recollection");

    assertThat(provider.last().lastText()).contains(DIET, "peanut", "storage is unavailable");
    for (String counter : List.of("engram4j.recalls.degraded", "engram4j.turns.queued")) {
      await()
          .untilAsserted(
              () -> assertThat(meters.get(counter).functionCounter().count()).isEqualTo(1));
    }
    assertThatThrownBy(() -> app.bean(ChatMemoryRepository.class).findByConversationId("chat"))
        .isInstanceOf(EngramException.class);

    sql("ALTER TABLE elsewhere RENAME TO engram4j_commits");
    Engram memory = app.bean(Engram.class);
    memory.flush();
    assertThat(memory.episodes(MemoryScope.user("ann")).count()).isEqualTo(4);
    assertThat(meters.get("engram4j.turns.lost").functionCounter().count()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void turnsCanBeSetToFailInstead(Mode mode) throws SQLException {
    App app = start("engram4j.fail-turns=true");
    sql("ALTER TABLE engram4j_commits RENAME TO elsewhere");

    assertThatThrownBy(() -> mode.send(app.as("ann", "chat").user(DIET)))
        .isInstanceOf(EngramException.class);
    assertThat(provider.requests()).isEmpty();
  }

  @Test
  void aFailedSaveLeavesTheEarlierWindowWhole() throws SQLException {
    App app = start();
    ChatMemoryRepository windows = app.bean(ChatMemoryRepository.class);
    List<Message> earlier = List.of(new UserMessage("One"), new AssistantMessage("Two"));
    windows.saveAll("chat", earlier);
    sql(
        "CREATE TRIGGER refuse BEFORE INSERT ON engram4j_commits BEGIN SELECT RAISE(ABORT, 'disk full'); END");

    assertThatThrownBy(() -> windows.saveAll("chat", List.of(new UserMessage("Three"))))
        .isInstanceOf(EngramException.class);

    assertThat(windows.findByConversationId("chat")).isEqualTo(earlier);
    assertThat(restart(app).bean(ChatMemoryRepository.class).findByConversationId("chat"))
        .isEqualTo(earlier);
  }

  @Test
  void healthFollowsTheStoreButIsNeverDown() throws SQLException {
    App app = start();
    // The indicator's type differs between the lines; its method does not.
    Supplier<String> health =
        () ->
            String.valueOf(
                ReflectionTestUtils.<Object>invokeMethod(
                    app.bean("engram4jHealthIndicator"), "health"));
    assertThat(health.get()).startsWith("UP").contains("memory.db");

    sql("ALTER TABLE engram4j_commits RENAME TO elsewhere");

    assertThat(health.get()).startsWith("DEGRADED").contains("engram4j_commits");
  }
}
