package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spring.Provider.Call;
import dev.engram4j.spring.Provider.Reply;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.net.URI;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.Year;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.content.Media;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.util.MimeType;
import org.springframework.util.MimeTypeUtils;

class ChatMemoryTest extends AppTestBase {
  private static ChatClient withStockAdvisor(App app) {
    return app.builder()
        .defaultAdvisors(MessageChatMemoryAdvisor.builder(app.bean(ChatMemory.class)).build())
        .build();
  }

  @Test
  void messagesComeBackEqualAfterARestart() {
    Map<String, Object> metadata = new HashMap<>();
    metadata.put("signature", "EqQBCgIYAhIM");
    metadata.put("numbers", List.of(1, 2L, 0.1, 0.5f, Double.NaN, new BigDecimal("1.10")));
    metadata.put("nested", Map.of(7, Set.of(true), "map", Map.of("long", "not a tag")));
    metadata.put("typed", List.of(DayOfWeek.MONDAY, UUID.randomUUID(), Instant.EPOCH));
    metadata.put("nothing", null);
    List<Message> messages =
        List.of(
            new SystemMessage("Be brief."),
            UserMessage.builder().text("Look: \uD83D").metadata(Map.of("page", 3)).build(),
            AssistantMessage.builder()
                .content(null)
                .properties(metadata)
                .toolCalls(
                    List.of(
                        new AssistantMessage.ToolCall("a", "function", "look_up", "{ \"x\": 1.0 }"),
                        new AssistantMessage.ToolCall("", "function", "ping", "")))
                .build(),
            ToolResponseMessage.builder()
                .responses(
                    List.of(
                        new ToolResponseMessage.ToolResponse("a", "look_up", "\0"),
                        new ToolResponseMessage.ToolResponse("", "ping", "")))
                .metadata(Map.of("took", 12L))
                .build(),
            new AssistantMessage(""));
    App app = start();
    app.bean(ChatMemoryRepository.class).saveAll("saved", messages);
    app.bean(ChatMemory.class).add("added", messages);
    app.say("ann", "chatted", "Hello");

    app = restart(app);

    assertThat(app.bean(ChatMemoryRepository.class).findByConversationId("saved"))
        .isEqualTo(messages);
    assertThat(app.bean(ChatMemory.class).get("added")).isEqualTo(messages);
    assertThat(app.bean(ChatMemoryRepository.class).findConversationIds())
        .containsExactly("added", "chatted", "saved");
  }

  @Test
  void mediaAndBinarySignaturesComeBackByteForByte() {
    byte[] picture = new byte[20_000];
    new Random(1).nextBytes(picture);
    List<Media> media =
        List.of(
            Media.builder()
                .mimeType(MimeTypeUtils.IMAGE_PNG)
                .data(new ByteArrayResource(picture))
                .id("p1")
                .name("cat")
                .build(),
            new Media(MimeTypeUtils.IMAGE_JPEG, URI.create("https://example.org/dog.jpg")));
    List<Message> messages =
        List.of(
            UserMessage.builder().text("").media(media).build(),
            AssistantMessage.builder()
                .content("Pets.")
                .media(media)
                .properties(Map.of("thoughtSignatures", List.of(new byte[] {1, -2})))
                .build());
    App app = start();
    app.bean(ChatMemory.class).add("chat", messages);

    assertThat(restart(app).bean(ChatMemory.class).get("chat"))
        .usingRecursiveComparison()
        .withEqualsForType(MimeType::equals, MimeType.class)
        .isEqualTo(messages);
  }

  record Citation(String title, int page) {}

  @Test
  void metadataOfOtherClassesComesBackAsItsJsonFormOrItsText() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(cycle);

    assertThat(TypedJson.read(TypedJson.write(new Citation("Atlas", 4))))
        .isEqualTo(Map.of("title", "Atlas", "page", 4));
    assertThat(TypedJson.read(TypedJson.write(Year.of(2026)))).isEqualTo("2026");
    assertThat(TypedJson.write(cycle).toString()).hasSizeLessThan(200);
  }

  @Test
  void aWindowThatAnotherFrameworkStoredGivesItsTexts() {
    List<WindowMessage> stored =
        List.of(
            WindowMessage.of(WindowMessage.Type.USER, "Hi", List.of(), "<other>"),
            WindowMessage.of(WindowMessage.Type.ASSISTANT, null, List.of("a"), "<other>"),
            WindowMessage.of(WindowMessage.Type.TOOL, "42", List.of("a"), "<other>"),
            WindowMessage.of(WindowMessage.Type.ASSISTANT, "Hello"));

    assertThat(MessageCodec.decode(stored))
        .containsExactly(new UserMessage("Hi"), new AssistantMessage("Hello"));
  }

  @ParameterizedTest
  @EnumSource
  void besideTheStockAdvisorOursAddsLongTermMemoryOnly(Mode mode) {
    App app = start();
    ChatClient client = withStockAdvisor(app);
    mode.send(App.withIds(client, "ann", "monday").user("The kayak in the shed is green."));
    mode.send(App.withIds(client, "ann", "monday").user("What colour is the kayak?"));
    assertThat(provider.last().texts())
        .containsExactly("The kayak in the shed is green.", "Noted.", "What colour is the kayak?");

    mode.send(App.withIds(client, "ann", "friday").user("What colour is the kayak?"));

    assertThat(provider.last().texts()).singleElement().asString().contains("green");
    assertThat(app.texts(ANN)).hasSize(6);
    assertThat(textsOf(app.bean(ChatMemory.class).get("friday")))
        .containsExactly("What colour is the kayak?", "Noted.");
  }

  @ParameterizedTest
  @EnumSource
  void theQuestionThatTheStockAdvisorSavedForAFailedCallIsNotSentTwice(Mode mode) {
    App app = start();
    ChatClient client = withStockAdvisor(app);
    provider.will(
        Reply.FAILURE, Reply.calls(null, new Call("a", "ping", "{}")), Reply.says("Booked."));
    Supplier<String> book =
        () ->
            mode.send(
                with(App.withIds(client, "ann", "chat"), tool("ping", arguments -> "pong"))
                    .user("Book room 3"));
    assertThatThrownBy(book::get).isInstanceOf(RuntimeException.class);

    assertThat(book.get()).isEqualTo("Booked.");
    assertThat(app.texts(ANN)).containsExactly("Book room 3", "Booked.");
  }

  @Test
  void exportAndErasureOfAUserReachTheStockAdvisorsWindow() throws IOException {
    App app = start();
    App.withIds(withStockAdvisor(app), "ann", "chat").user(ALLERGY).call().content();

    assertThat(app.memory().exportTo(ANN, OutputStream.nullOutputStream()).windows()).isEqualTo(1);
    app.memory().eraseOwner(ANN);
    assertThat(app.bean(ChatMemory.class).get("chat")).isEmpty();
  }

  @Test
  void retractingATurnReachesTheStockAdvisorsWindow() {
    App app = start();
    ChatClient client = withStockAdvisor(app);
    provider.will(Reply.says("Hello."), Reply.says("Room 3 is yours."));
    App.withIds(client, "ann", "chat").user("Hi").call().content();
    App.withIds(client, "ann", "chat").user("Book room 3").call().content();

    app.memory().episodes(ANN).lastTurn().orElseThrow().retract();

    assertThat(textsOf(app.bean(ChatMemory.class).get("chat"))).containsExactly("Hi", "Hello.");
  }

  @Test
  void aWindowKeepsUnansweredMessagesAndLeavesOutAnAbandonedCall() {
    ChatMemory windows = start().bean(ChatMemory.class);
    AssistantMessage.ToolCall call = new AssistantMessage.ToolCall("a", "function", "ping", "{}");
    windows.add("chat", List.of(new UserMessage("One"), new UserMessage("Two")));
    windows.add("chat", AssistantMessage.builder().toolCalls(List.of(call)).build());
    windows.add("chat", new UserMessage("Three"));

    assertThat(textsOf(windows.get("chat"))).containsExactly("One", "Two", "Three");
  }

  @Test
  void deletingAUsersWindowErasesNoEpisode() {
    App app = start();
    app.say("ann", "chat", ALLERGY);
    app.bean(ChatMemoryRepository.class).deleteByConversationId("chat");

    assertThat(app.bean(ChatMemory.class).get("chat")).isEmpty();
    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
  }
}
