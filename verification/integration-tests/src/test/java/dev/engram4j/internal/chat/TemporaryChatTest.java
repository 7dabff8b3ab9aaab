package dev.engram4j.internal.chat;

import static dev.engram4j.spi.chat.WindowMessage.Type.ASSISTANT;
import static dev.engram4j.spi.chat.WindowMessage.Type.USER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.TestCaller;
import dev.engram4j.Turn;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.SettableClock;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TemporaryChatTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope CHAT = ANN.conversation("c");

  private final SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");
  private final Engram memory =
      Engram.builder().inMemory().keywordOnly().turnDeadline(Patiently.LIMIT).clock(clock).build();
  private final Chat temporary = memory.chat().temporary();

  @AfterEach
  void close() {
    memory.close();
  }

  private Turn chat(MemoryScope scope, String message) {
    ChatTurn turn =
        temporary.openTurn(
            scope,
            UUID.randomUUID().toString(),
            "test",
            Query.of("live"),
            WindowLimit.defaults().messages(4));
    turn.userSaid(message, null);
    turn.begin(Set.of());
    assertThat(turn.block()).isEmpty();
    return turn.complete(
            "OK", List.of(WindowMessage.of(USER, message), WindowMessage.of(ASSISTANT, "OK")))
        .orElseThrow();
  }

  private List<String> window(MemoryScope scope) {
    return temporary.readWindow(scope).stream().map(WindowMessage::text).toList();
  }

  @Test
  void itKeepsATrimmedWindowAndNeitherRecallsNorRecords() {
    memory.record(CHAT, "I live in Leeds.", "Noted.");

    chat(CHAT, "one");
    chat(CHAT, "I live in Porto.");
    Turn last = chat(CHAT, "three");

    assertThat(window(CHAT)).containsExactly("I live in Porto.", "OK", "three", "OK");
    assertThat(memory.episodes(ANN).count()).isEqualTo(2);
    assertThat(memory.chat().windows().all()).isEmpty();
    last.retract();
    assertThat(window(CHAT)).containsExactly("I live in Porto.", "OK");
  }

  @Test
  void noOtherUserVisitorTenantOrAgentSharesAWindow() {
    chat(CHAT, "secret");

    assertThat(
            List.of(
                MemoryScope.user("bob").conversation("c"),
                MemoryScope.visitor("ann").conversation("c"),
                CHAT.tenant("acme"),
                CHAT.agent("sales")))
        .allMatch(other -> window(other).isEmpty());
  }

  @Test
  void aWindowGoesWhenItIsIdleOrErased() {
    MemoryScope acme = CHAT.tenant("acme");
    List<Runnable> endings =
        List.of(
            () -> clock.advance(TemporaryWindows.MAX_IDLE),
            () -> memory.eraseConversation(acme),
            () -> memory.eraseOwner(acme.owner()),
            () -> memory.eraseTenant("acme"));
    for (Runnable ending : endings) {
      chat(acme, "secret");
      assertThat(window(acme)).isNotEmpty();

      ending.run();

      assertThat(window(acme)).isEmpty();
    }
  }

  @Test
  void allWindowsTogetherAreBounded() {
    String message = "x".repeat(500_000);
    for (int i = 0; i < 100; i++) {
      chat(ANN.conversation("c" + i), message);
    }

    assertThat((long) temporary.windows().all().size() * message.length())
        .isBetween(TemporaryWindows.MAX_CHARS / 2, TemporaryWindows.MAX_CHARS);
  }

  @Test
  void noToolReadsOrWrites() {
    TestCaller caller = new TestCaller(memory, CHAT, "test", true);
    for (MemoryTool tool :
        Stream.concat(MemoryTools.all().stream(), Stream.of(MemoryTools.SCRATCHPAD)).toList()) {
      String arguments =
          tool.parameters().stream()
              .filter(parameter -> parameter.required() || parameter.name().equals("id"))
              .map(parameter -> "\"" + parameter.name() + "\":\"kayak\"")
              .collect(Collectors.joining(",", "{", "}"));

      assertThat(tool.call(caller, arguments).text())
          .as(tool.name())
          .startsWith("Error: This is a temporary chat");
    }
  }
}
