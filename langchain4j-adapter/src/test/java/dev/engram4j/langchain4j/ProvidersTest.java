package dev.engram4j.langchain4j;

import static dev.engram4j.stubs.ChatStub.THOUGHT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramBuilder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.stubs.ChatStub;
import dev.engram4j.stubs.EmbeddingsStub;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.service.AiServices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Each provider's real client, against a stub that enforces that provider's rules. */
class ProvidersTest extends ServiceFixture {
  static class WordyRooms {
    @Tool
    String check(@P("room") int room) {
      return ("Room " + room + " has a view of the harbour. ").repeat(50);
    }
  }

  private Client client;
  private ChatStub stub;

  @Override
  EngramBuilder settings() {
    return super.settings().keywordOnly();
  }

  @Override
  AiServices<Assistant> builder() {
    return client.connect(super.builder(), stub.url());
  }

  private void use(Client chosen) {
    client = chosen;
    stub = chosen.newStub();
  }

  @BeforeEach
  void giveEveryTurnABlock() {
    memory.record(MONDAY, ALLERGY, "Noted.");
  }

  @AfterEach
  void stopStub() {
    if (stub != null) {
      stub.close();
    }
  }

  static Stream<Arguments> everyClientRouteAndMode() {
    return Stream.of(Client.values())
        .flatMap(
            client ->
                Stream.of(Route.values())
                    .flatMap(
                        route ->
                            Stream.of(false, true)
                                .map(streamed -> Arguments.of(client, route, streamed))));
  }

  @ParameterizedTest(name = "{0}, {1}, streamed: {2}")
  @MethodSource("everyClientRouteAndMode")
  void sixTurnsWithToolsEvictionErasureAndARestartAreAcceptedAndStoreOnlyTheAnswers(
      Client chosen, Route route, boolean streamed) {
    use(chosen);
    List<String> said = new ArrayList<>();
    for (int turn = 1; turn <= 6; turn++) {
      if (turn % 2 == 0) {
        stub.willCallTool("Let me look. ");
        stub.willCallTool();
      }
      stub.willAnswer("Take room " + turn + ". ", "It has a view.");
      Assistant assistant = assistant(route, longTerm().window(10));
      String question = "Where can I eat on day " + turn + "?";
      if (streamed) {
        Assistant.join(assistant.stream(FRIDAY, question));
      } else {
        assistant.chat(FRIDAY, question);
      }
      assertThat(stub.lastRequest()).containsOnlyOnce("<memory>");
      said.addAll(List.of(question, "Take room " + turn + ". It has a view."));
      if (turn == 3) {
        restart();
      } else if (turn == 5) {
        episodes(FRIDAY).subList(6, 8).forEach(fourth -> memory.erase(ANN, fourth.id()));
        said.subList(6, 8).clear();
      }
    }

    assertThat(stub.refusals()).isEmpty();
    assertThat(stub.requests()).hasSize(12);
    assertThat(stub.lastRequest()).contains("Take room 5.").doesNotContain("Take room 4.");
    // Clients join an answer's parts with line breaks of their own.
    assertThat(recorded(FRIDAY)).map(text -> text.replaceAll("\\s+", " ")).isEqualTo(said);
    assertThat(Prompts.text(window(FRIDAY))).doesNotContain(THOUGHT);
  }

  @Test
  void theStubRefusesThinkingWhoseQuestionHasLeftTheStockWindow() {
    use(Client.ANTHROPIC);
    Assistant stock =
        builder().chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(5)).build();
    stock.chat(FRIDAY, "One");
    stock.chat(FRIDAY, "Two");
    stock.getChatMemory(FRIDAY).add(UserMessage.from("Three"));
    stock.getChatMemory(FRIDAY).add(AiMessage.from("Noted."));

    assertThatThrownBy(() -> stock.chat(FRIDAY, "Four")).hasMessageContaining("Invalid signature");
  }

  @ParameterizedTest
  @EnumSource
  void claudeGetsBackTheThinkingOfTheOpenTurnAndOfNoOther(Route route) {
    use(Client.ANTHROPIC);
    assistant(route).chat(FRIDAY, "Good morning");
    stub.willCallTool();
    stub.willCallTool();

    assistant(route).chat(FRIDAY, DINNER);

    assertThat(stub.lastRequest())
        .contains("signature-2", "signature-3")
        .doesNotContain("signature-1");
  }

  @ParameterizedTest
  @EnumSource(names = {"ANTHROPIC", "GEMINI", "DEEPSEEK"})
  void aToolLoopGoesOnWhenItsHistoryIsCutHalfway(Client chosen) {
    use(chosen);
    ChatMemory window = MessageWindowChatMemory.withMaxMessages(100);
    Assistant assistant =
        longTerm()
            .window(id -> window)
            .attach(builder())
            .afterToolExecution(run -> dropFirstTurnInSecondRound(window))
            .build();
    assistant.chat(FRIDAY, "Good morning");
    IntStream.range(0, 4).forEach(round -> stub.willCallTool());

    assistant.chat(FRIDAY, DINNER);

    assertThat(stub.refusals()).isEmpty();
    assertThat(stub.requests().get(2).toString()).contains("Good morning");
    assertThat(stub.lastRequest())
        .doesNotContain("Good morning")
        .contains(THOUGHT + " over reply 5");
  }

  private static void dropFirstTurnInSecondRound(ChatMemory window) {
    List<ChatMessage> messages = new ArrayList<>(window.messages());
    if (messages.size() == 7 && Prompts.text(messages).contains("Good morning")) {
      messages.subList(1, 3).clear();
      window.clear();
      messages.forEach(window::add);
    }
  }

  @ParameterizedTest
  @EnumSource
  void claudeAcceptsAToolLoopWhoseOldResultsAreShortened(Route route) {
    use(Client.ANTHROPIC);
    IntStream.range(0, 20).forEach(round -> stub.willCallTool());
    LongTermMemory longTerm = longTerm().windowTokens(3_000);
    AiServices<Assistant> service =
        client.connect(AiServices.builder(Assistant.class).tools(new WordyRooms()), stub.url());
    Assistant assistant =
        (route == Route.ATTACHED
                ? longTerm.attach(service)
                : service
                    .chatMemoryProvider(longTerm.chatMemoryProvider())
                    .contentRetriever(longTerm.contentRetriever()))
            .build();

    assistant.chat(FRIDAY, DINNER);

    assertThat(stub.refusals()).isEmpty();
    assertThat(stub.requests()).hasSize(21);
    assertThat(stub.lastRequest()).doesNotContain("\"signature-1\"");
    assertThat(stub.requests().subList(15, 21).toString()).contains(THOUGHT);
  }

  @ParameterizedTest
  @EnumSource
  void storedThinkingOfAFinishedTurnIsNotSent(Route route) {
    use(Client.ANTHROPIC);
    String stored =
        """
        langchain4j:{"text":"Hello.","thinking":"Pondering.","toolExecutionRequests":[],\
        "attributes":{"thinking_signature":"old","redacted_thinking":["secret"]},"type":"AI"}\
        """;
    memory
        .chat()
        .windows()
        .replace(
            FRIDAY,
            List.of(
                WindowMessage.of(WindowMessage.Type.USER, "Hi"),
                WindowMessage.of(WindowMessage.Type.ASSISTANT, "Hello.", List.of(), stored),
                WindowMessage.of(WindowMessage.Type.USER, "Still there?"),
                WindowMessage.of(WindowMessage.Type.ASSISTANT, "<think>Pondering.</think>Yes.")));

    assistant(route).chat(FRIDAY, DINNER);

    assertThat(stub.lastRequest()).contains("Hello.", "Yes.").doesNotContain(THOUGHT, "secret");
  }

  @Test
  void aReplyThatWasAllThoughtIsNoEpisodeAndBreaksNoLaterTurn() {
    use(Client.ANTHROPIC);
    stub.willAnswer();

    assistant().chat(FRIDAY, "Think hard");
    assistant().chat(FRIDAY, "Well?");

    assertThat(recorded(FRIDAY)).containsExactly("Think hard", "Well?", "Noted.");
  }

  @Test
  void aHistoryWithSignedThinkingThatIsSavedTwiceIsRecordedOnce() {
    List<ChatMessage> history =
        List.of(
            UserMessage.from("Hi"),
            AiMessage.builder()
                .text("Hello.")
                .thinking(THOUGHT)
                .attributes(Map.of("thinking_signature", "s"))
                .build());

    longTerm().chatMemoryStore().updateMessages(FRIDAY, history);
    longTerm().chatMemoryStore().updateMessages(FRIDAY, history);

    assertThat(recorded(FRIDAY)).containsExactly("Hi", "Hello.");
  }

  @Test
  void embeddingBatchesShrinkToWhatTheServerTakes() {
    try (EmbeddingsStub server = new EmbeddingsStub(10)) {
      Embedder embedder =
          LangChain4jModels.embedder(
              "stub/2",
              OpenAiEmbeddingModel.builder()
                  .baseUrl(server.url())
                  .apiKey(Client.KEY)
                  .modelName(Client.MODEL)
                  .build());
      List<String> texts = IntStream.rangeClosed(1, 200).mapToObj("a"::repeat).toList();

      assertThat(embedder.embed(texts))
          .map(text -> (int) text.passages().get(0).vector()[0])
          .isEqualTo(texts.stream().map(String::length).toList());
      assertThat(server.refusals()).hasSize(3);
    }
  }
}
