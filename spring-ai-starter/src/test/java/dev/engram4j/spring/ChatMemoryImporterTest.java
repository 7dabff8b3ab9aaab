package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.InMemoryChatMemoryRepository;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;

class ChatMemoryImporterTest extends AppTestBase {
  private final ChatMemoryRepository repository = new InMemoryChatMemoryRepository();
  private final ChatMemory old =
      MessageWindowChatMemory.builder().chatMemoryRepository(repository).maxMessages(4).build();

  private void chat(String conversation, String question, String answer) {
    old.add(conversation, List.of(new UserMessage(question), new AssistantMessage(answer)));
  }

  private long importForAnn(Engram memory) {
    return new ChatMemoryImporter(memory).importFrom(repository, id -> Optional.of(ANN));
  }

  @Test
  void eachConversationGoesToItsOwnerAndIsRecalledInTheirNextChat() {
    chat("c1", ALLERGY, "Noted.");
    chat("c2", "I live in Leeds.", "A fine city.");
    chat("c3", "Are you open?", "Until six.");
    MemoryScope bob = MemoryScope.user("bob").tenant("acme").agent("travel");
    Map<String, MemoryScope> owners = Map.of("c1", ANN, "c2", bob);
    App app = start();

    long added =
        new ChatMemoryImporter(app.memory())
            .importFrom(repository, id -> Optional.ofNullable(owners.get(id)));

    assertThat(added).isEqualTo(6);
    assertThat(app.episodes(ANN))
        .extracting(EpisodicEntry::scope, EpisodicEntry::role, EpisodicEntry::text)
        .containsExactly(
            tuple(ANN.conversation("c1"), Role.USER, ALLERGY),
            tuple(ANN.conversation("c1"), Role.ASSISTANT, "Noted."));
    assertThat(app.memory().facts(bob).get("location").orElseThrow().value()).isEqualTo("Leeds");
    assertThat(app.texts(MemoryScope.visitor("c3"))).containsExactly("Are you open?", "Until six.");
    assertThat(app.say("ann", "new", DIET).toString()).contains("peanuts").doesNotContain("Leeds");
    assertThat(textsOf(repository.findByConversationId("c1"))).containsExactly(ALLERGY, "Noted.");
  }

  @Test
  void runningAgainAddsOnlyWhatWasSaidSinceEvenIfTheWindowHasMovedOn() {
    chat("c", "One", "Noted.");
    chat("c", "Two", "Noted.");
    App app = start();
    assertThat(importForAnn(app.memory())).isEqualTo(4);
    assertThat(importForAnn(app.memory())).isZero();

    chat("c", "Three", "Good.");
    app = restart(app);

    assertThat(textsOf(old.get("c"))).containsExactly("Two", "Noted.", "Three", "Good.");
    assertThat(importForAnn(app.memory())).isEqualTo(2);
    assertThat(importForAnn(app.memory())).isZero();
    assertThat(app.texts(ANN)).containsExactly("One", "Noted.", "Two", "Noted.", "Three", "Good.");
  }

  @Test
  void aTurnThatBothMemoriesRecordedIsNotImported() {
    chat("c", "One", "Noted.");
    App app = start();
    importForAnn(app.memory());
    app.as("ann", "c")
        .advisors(MessageChatMemoryAdvisor.builder(old).build())
        .user("Two")
        .call()
        .content();
    assertThat(old.get("c")).hasSize(4);

    assertThat(importForAnn(app.memory())).isZero();
    assertThat(app.texts(ANN)).isEqualTo(textsOf(old.get("c")));
  }

  @Test
  void messagesHaveTheIdsThatTheCommandGivesThem() {
    repository.saveAll(
        "c3", List.of(new UserMessage("The kayak is red."), new UserMessage("The kayak is red.")));
    App app = start();

    importForAnn(app.memory());

    assertThat(app.episodes(ANN))
        .map(EpisodicEntry::id)
        .containsExactly(
            "9ac5475d-2c49-3e3d-9f6e-609f519aef08", "9ac5475d-2c49-3e3d-9f6e-609f519aef08-2");
  }

  @Test
  void onlyWhatWasSpokenIsTakenWithItsTimeAndWithoutSecrets() {
    Instant then = Instant.parse("2025-06-17T10:00:00Z");
    repository.saveAll(
        "c",
        List.of(
            new SystemMessage("Be brief."),
            UserMessage.builder()
                .text("My password is swordfish42!")
                .metadata(Map.of("CosmosDBChatMemoryRepository_message_timestamp", then))
                .build(),
            AssistantMessage.builder()
                .toolCalls(List.of(new ToolCall("1", "function", "login", "{}")))
                .build(),
            ToolResponseMessage.builder()
                .responses(List.of(new ToolResponse("1", "login", "ok")))
                .build(),
            new AssistantMessage("You are in.")));
    App app = start();

    assertThat(importForAnn(app.memory())).isEqualTo(2);

    assertThat(importForAnn(app.memory())).isZero();
    assertThat(app.episodes(ANN).get(0).time()).isEqualTo(then);
    assertThat(app.texts(ANN).get(0)).startsWith("My password is").doesNotContain("swordfish");
    assertThat(app.texts(ANN).get(1)).isEqualTo("You are in.");
  }

  @Test
  void aConversationMayBeLargerThanOneWrite() {
    repository.saveAll(
        "many",
        IntStream.range(0, 1_100).<Message>mapToObj(i -> new UserMessage("No. " + i)).toList());
    repository.saveAll(
        "long",
        IntStream.range(0, 5)
            .<Message>mapToObj(i -> new AssistantMessage(i + " and so on".repeat(110_000)))
            .toList());
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      assertThat(importForAnn(memory)).isEqualTo(1_105);
      assertThat(importForAnn(memory)).isZero();
      assertThat(memory.episodes(ANN).count()).isEqualTo(1_105);
    }
  }

  @Test
  void nothingIsWrittenIfAnOwnerCannotBeFound() {
    chat("c1", "One", "Noted.");
    chat("c2", "Two", "Noted.");
    String last = repository.findConversationIds().get(1);
    App app = start();
    var importer = new ChatMemoryImporter(app.memory());

    assertThatThrownBy(
            () ->
                importer.importFrom(
                    repository, id -> Optional.of(MemoryScope.user(id.equals(last) ? "" : "ann"))))
        .isInstanceOf(IllegalArgumentException.class);

    assertThat(app.texts(ANN)).isEmpty();
  }
}
