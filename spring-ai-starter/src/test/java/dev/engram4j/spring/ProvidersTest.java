package dev.engram4j.spring;

import static dev.engram4j.stubs.ChatStub.THOUGHT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.stubs.AnthropicStub;
import dev.engram4j.stubs.ChatCompletionsStub;
import dev.engram4j.stubs.ChatCompletionsStub.Dialect;
import dev.engram4j.stubs.ChatStub;
import dev.engram4j.stubs.EmbeddingsStub;
import dev.engram4j.stubs.GeminiStub;
import dev.engram4j.stubs.OllamaStub;
import dev.engram4j.stubs.TwentyTurns;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;

/** Each provider's real client, against a stub that enforces that provider's rules. */
class ProvidersTest extends AppTestBase {
  private static final MemoryScope FRIDAY = ANN.conversation("friday");
  private static final String[] SETTINGS = {"engram4j.embedder=none"};

  /** The one place where a window has a thought, and only on a line whose messages have parts. */
  private static final String REASONING_PART =
      NativeParts.EXIST ? "\"is\":\"thought\",\"text\":\"[^\"]*\"" : "";

  /** On such a line Gemini gets an answer back in the parts in which it gave it. */
  private static final String BETWEEN_TEXT_PARTS = NativeParts.EXIST ? "\"},{\"text\":\"" : "";

  enum Client {
    ANTHROPIC,
    ANTHROPIC_WITH_CACHE,
    GEMINI,
    OLLAMA,
    OLLAMA_WITH_TAGS,
    OPENAI,
    DEEPSEEK,
    LOCAL_WITH_TAGS
  }

  private App app;
  private ChatStub stub;
  private ChatModel model;

  private void use(Client client) {
    assumeFalse(
        client == Client.DEEPSEEK && SpringAiCompat.MODEL_RUNS_TOOLS,
        "This line's OpenAI client never sends reasoning back, with or without memory.");
    stub =
        switch (client) {
          case ANTHROPIC, ANTHROPIC_WITH_CACHE -> new AnthropicStub();
          case GEMINI -> new GeminiStub();
          case OLLAMA, OLLAMA_WITH_TAGS -> new OllamaStub();
          case OPENAI -> new ChatCompletionsStub(Dialect.OPENAI);
          case DEEPSEEK -> new ChatCompletionsStub(Dialect.DEEPSEEK);
          case LOCAL_WITH_TAGS -> new ChatCompletionsStub(Dialect.LOCAL);
        };
    model =
        switch (client) {
          case ANTHROPIC -> Clients.anthropic(stub.url(), false, false);
          case ANTHROPIC_WITH_CACHE -> Clients.anthropic(stub.url(), true, false);
          case GEMINI -> Clients.gemini(stub.url());
          case OLLAMA, OLLAMA_WITH_TAGS -> Clients.ollama(stub.url(), client == Client.OLLAMA);
          case OPENAI, DEEPSEEK, LOCAL_WITH_TAGS -> Clients.openAi(stub.url());
        };
  }

  private ChatClient.Builder remembering(ChatClient.Builder client, int window) {
    return EngramAdvisor.builder(app.memory()).windowSize(window).build().attach(client);
  }

  private ChatClient.Builder client() {
    return remembering(ChatClient.builder(model), 10);
  }

  private static ChatClient.ChatClientRequestSpec ask(ChatClient.Builder client, String question) {
    return with(
            App.withIds(client.build(), "ann", "friday"),
            tool(ChatStub.TOOL, arguments -> "{\"free\": true}"))
        .user(question);
  }

  @BeforeEach
  void giveEveryTurnABlock() {
    app = start(SETTINGS);
    app.memory().record(ANN.conversation("monday"), ALLERGY, "Noted.");
  }

  @AfterEach
  void stopStub() {
    if (stub != null) {
      stub.close();
    }
  }

  static Stream<Arguments> everyClientAndMode() {
    return Stream.of(Client.values())
        .flatMap(client -> Stream.of(Mode.values()).map(mode -> Arguments.of(client, mode)));
  }

  @ParameterizedTest
  @EnumSource(names = {"ANTHROPIC", "ANTHROPIC_WITH_CACHE", "OLLAMA", "OPENAI"})
  void aModelsNameIsAllThatChangesInTheRequest(Client client) {
    use(client);

    new SpringAiModels().languageModel(model, "cheap").complete("Be brief.", "Hello");
    new SpringAiModels().languageModel(model, null).complete("Be brief.", "Hello");

    ObjectNode usual = stub.requests().get(1).deepCopy();
    assertThat(usual.path("model").asText()).isEqualTo("stub");
    assertThat(stub.requests().get(0)).hasToString(usual.put("model", "cheap").toString());
  }

  @ParameterizedTest
  @MethodSource("everyClientAndMode")
  void sixTurnsWithToolsEvictionErasureAndARestartAreAcceptedAndStoreOnlyTheAnswers(
      Client client, Mode mode) {
    use(client);
    List<String> said = new ArrayList<>();
    for (int turn = 1; turn <= 6; turn++) {
      if (turn % 2 == 0) {
        // On the older line, words before a call join a streamed answer, or hide Gemini's call.
        stub.willCallTool(
            SpringAiCompat.MODEL_RUNS_TOOLS ? new String[0] : new String[] {"Let me look. "});
        stub.willCallTool();
      }
      stub.willAnswer("Take room " + turn + ". ", "It has a view.");
      String question = "Where can I eat on day " + turn + "?";
      mode.send(ask(client(), question));
      assertThat(stub.lastRequest()).containsOnlyOnce("<memory>");
      said.addAll(List.of(question, "Take room " + turn + ". It has a view."));
      if (turn == 3) {
        app = restart(app, SETTINGS);
      } else if (turn == 5) {
        app.episodes(FRIDAY).subList(6, 8).forEach(fourth -> app.memory().erase(ANN, fourth.id()));
        said.subList(6, 8).clear();
      }
    }

    assertThat(stub.refusals()).isEmpty();
    assertThat(stub.requests()).hasSize(12);
    assertThat(stub.lastRequest().replace(BETWEEN_TEXT_PARTS, ""))
        .contains("Take room 5. It has a view.")
        .doesNotContain("Take room 4.");
    assertThat(app.texts(FRIDAY)).isEqualTo(said);
    List<WindowMessage> window = app.memory().chat().windows().read(FRIDAY);
    assertThat(window)
        .hasSize(10)
        .map(WindowMessage::text)
        .noneMatch(text -> text != null && text.contains(THOUGHT));
    assertThat(window.toString()).doesNotContain("<memory>");
    if (client != Client.DEEPSEEK) {
      assertThat(window.toString().replaceAll(REASONING_PART, "")).doesNotContain(THOUGHT);
    }
  }

  @ParameterizedTest
  @EnumSource
  void claudeGetsBackTheThinkingOfTheOpenTurnAndOfNoOther(Mode mode) {
    assumeFalse(SpringAiCompat.MODEL_RUNS_TOOLS, "This line's client never sends thinking back.");
    use(Client.ANTHROPIC);
    MessageChatMemoryAdvisor inHeap =
        MessageChatMemoryAdvisor.builder(MessageWindowChatMemory.builder().build()).build();
    mode.send(ask(client().defaultAdvisors(inHeap), "Good morning"));
    stub.willCallTool();
    stub.willCallTool();

    mode.send(ask(client().defaultAdvisors(inHeap), DIET));

    assertThat(stub.lastRequest())
        .contains("Good morning", "signature-2", "signature-3")
        .doesNotContain("over reply 1");
  }

  /** Drops the first turn from the prompt once a tool loop has run two rounds. */
  private static final class Compactor implements BaseAdvisor {
    @Override
    public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
      List<Message> all = request.prompt().getInstructions();
      List<Message> kept = all.subList(all.size() >= 7 ? 2 : 0, all.size());
      return request.mutate().prompt(new Prompt(kept, request.prompt().getOptions())).build();
    }

    @Override
    public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
      return response;
    }

    @Override
    public int getOrder() {
      return 0;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ANTHROPIC", "ANTHROPIC_WITH_CACHE", "GEMINI", "DEEPSEEK"})
  void aToolLoopGoesOnWhenItsHistoryIsCutHalfway(Client client) {
    assumeFalse(SpringAiCompat.MODEL_RUNS_TOOLS, "On this line no advisor sees a tool round.");
    use(client);
    Mode.PLAIN.send(ask(client(), "Good morning"));
    IntStream.range(0, 4).forEach(round -> stub.willCallTool());

    Mode.PLAIN.send(ask(client().defaultAdvisors(new Compactor()), DIET));

    assertThat(stub.refusals()).isEmpty();
    assertThat(stub.requests().get(2).toString()).contains("Good morning");
    assertThat(stub.lastRequest())
        .doesNotContain("Good morning")
        .containsAnyOf("over reply 5", "thoughtSignature");
  }

  @ParameterizedTest
  @EnumSource
  void claudeAcceptsAToolLoopWhoseOldResultsAreShortened(Mode mode) {
    assumeFalse(SpringAiCompat.MODEL_RUNS_TOOLS, "On this line no advisor sees a tool round.");
    use(Client.ANTHROPIC);
    IntStream.range(0, 20).forEach(round -> stub.willCallTool());
    ChatClient client =
        EngramAdvisor.builder(app.memory())
            .windowTokens(3_000)
            .build()
            .attach(ChatClient.builder(model))
            .build();

    mode.send(
        with(
                App.withIds(client, "ann", "friday"),
                tool(ChatStub.TOOL, room -> (room + " has a view of the harbour. ").repeat(50)))
            .user(DIET));

    assertThat(stub.refusals()).isEmpty();
    assertThat(stub.requests()).hasSize(21);
    assertThat(stub.lastRequest()).doesNotContain("\"signature-2\"");
    // Nothing before the first thought has changed, which only a reply with parts can show.
    assertThat(stub.lastRequest().contains("\"signature-1\"")).isEqualTo(NativeParts.EXIST);
    assertThat(stub.requests().subList(15, 21).toString()).contains(THOUGHT);
  }

  @Test
  void theThoughtThatTheStockAdvisorSavesAsAMessageIsNotSentAsSpeech() {
    use(Client.ANTHROPIC);
    MessageChatMemoryAdvisor stock =
        MessageChatMemoryAdvisor.builder(app.bean(ChatMemory.class)).build();

    Mode.PLAIN.send(ask(client().defaultAdvisors(stock), "Good morning"));
    Mode.PLAIN.send(ask(client().defaultAdvisors(stock), DIET));

    assertThat(stub.lastRequest()).contains("Good morning", "Noted.").doesNotContain(THOUGHT);
  }

  @Test
  void reasoningThatWasStoredAsAnAnswerIsNotSent() {
    use(Client.ANTHROPIC);
    app.memory()
        .chat()
        .windows()
        .replace(
            FRIDAY,
            List.of(
                WindowMessage.of(WindowMessage.Type.USER, "One"),
                stored("Pondering.", "{\"signature\":\"old\"}"),
                WindowMessage.of(WindowMessage.Type.USER, "Two"),
                stored(
                    "Pondering.Second.",
                    "{\"isThought\":false,\"outputWithoutThoughts\":\"Second.\",\"thoughts\":\"Pondering.\"}"),
                WindowMessage.of(WindowMessage.Type.USER, "Three"),
                WindowMessage.of(WindowMessage.Type.ASSISTANT, "<think>Pondering.</think>Third.")));

    Mode.PLAIN.send(ask(client(), DIET));

    assertThat(stub.lastRequest()).contains("One", "Second.", "Third.").doesNotContain(THOUGHT);
  }

  private static WindowMessage stored(String text, String metadata) {
    String detail = "{\"spring-ai\":{\"metadata\":" + metadata + "}}";
    return WindowMessage.of(WindowMessage.Type.ASSISTANT, text, List.of(), detail);
  }

  @ParameterizedTest
  @EnumSource
  void aReplyThatWasAllThoughtIsNoEpisodeAndBreaksNoLaterTurn(Mode mode) {
    use(Client.ANTHROPIC);
    stub.willAnswer();

    mode.send(ask(client(), "Think hard"));
    mode.send(ask(client(), "Well?"));

    assertThat(app.texts(FRIDAY)).containsExactly("Think hard", "Well?", "Noted.");
  }

  @Test
  void ofSeveralAlternativeAnswersOnlyTheFirstCounts() {
    List<Generation> choices =
        IntStream.range(0, 2)
            .mapToObj(
                i ->
                    AssistantMessage.builder()
                        .content("Choice " + i)
                        .properties(Map.of("index", i))
                        .build())
            .map(Generation::new)
            .toList();

    assertThat(Answers.of(new ChatResponse(choices)).map(Message::getText)).hasValue("Choice 0");
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 100})
  void twentyTurnsReadFourFifthsOfTheCachedHistoryThatStockMemoryReads(int window) {
    ChatMemory inHeap = MessageWindowChatMemory.builder().maxMessages(window).build();

    AnthropicStub stock =
        twentyTurns(
            client -> client.defaultAdvisors(MessageChatMemoryAdvisor.builder(inHeap).build()));
    AnthropicStub ours = twentyTurns(client -> remembering(client, window));

    assertThat(ours.requests()).allMatch(request -> request.toString().contains("<memory>"));
    assertThat(TwentyTurns.shareOfStock(ours, stock)).isGreaterThanOrEqualTo(0.8);
  }

  private static AnthropicStub twentyTurns(UnaryOperator<ChatClient.Builder> withMemory) {
    try (AnthropicStub claude = new AnthropicStub()) {
      ChatClient client =
          withMemory
              .apply(ChatClient.builder(Clients.anthropic(claude.url(), true, false)))
              .defaultSystem(TwentyTurns.SYSTEM)
              .build();
      TwentyTurns.run(
          claude, question -> App.withIds(client, "ann", "friday").user(question).call().content());
      return claude;
    }
  }

  @Test
  void withAThinkingBudgetTheBlockStaysInTheQuestion() {
    stub = new AnthropicStub();
    model = Clients.anthropic(stub.url(), true, true);

    Mode.PLAIN.send(ask(client(), DIET));

    assertThat(stub.requests().get(0).path("messages"))
        .singleElement()
        .asString()
        .contains("peanuts", DIET);
  }

  @Test
  void withoutItsCompanionTheAdvisorLeavesTheQuestionLastForOthersToFind() {
    use(Client.ANTHROPIC_WITH_CACHE);
    EngramAdvisor alone = EngramAdvisor.builder(app.memory()).build();

    Mode.PLAIN.send(ask(ChatClient.builder(model).defaultAdvisors(alone), DIET));

    assertThat(stub.requests().get(0).path("messages"))
        .singleElement()
        .asString()
        .contains("peanuts", DIET);
  }

  @Test
  void embeddingBatchesShrinkToWhatTheServerTakes() {
    try (EmbeddingsStub server = new EmbeddingsStub(10)) {
      List<String> texts = IntStream.rangeClosed(1, 200).mapToObj("a"::repeat).toList();

      assertThat(
              new SpringAiModels()
                  .embedder("stub/2", Clients.embeddings(server.url()))
                  .embed(texts))
          .map(text -> (int) text.passages().get(0).vector()[0])
          .isEqualTo(texts.stream().map(String::length).toList());
      assertThat(server.refusals()).hasSize(3);
    }
  }
}
