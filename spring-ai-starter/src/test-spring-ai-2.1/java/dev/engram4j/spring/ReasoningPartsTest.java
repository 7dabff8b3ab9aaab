package dev.engram4j.spring;

import static dev.engram4j.stubs.ChatStub.THOUGHT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.engram4j.stubs.AnthropicStub;
import dev.engram4j.stubs.ChatCompletionsStub;
import dev.engram4j.stubs.ChatStub;
import dev.engram4j.stubs.GeminiStub;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.part.OpaquePayload;
import org.springframework.ai.chat.messages.part.ReasoningPart;
import org.springframework.ai.chat.messages.part.TextPart;
import org.springframework.ai.chat.model.ChatModel;

/** Reasoning comes back with its signatures, through real clients whose stubs check them. */
@SuppressWarnings("removal") // Applications on 2.1 still use ChatMemory and its advisor.
class ReasoningPartsTest extends AppTestBase {
  private static final MemoryScope FRIDAY = ANN.conversation("friday");
  private static final String[] SETTINGS = {"engram4j.embedder=none"};

  enum Window {
    OURS,
    STOCK_ADVISOR
  }

  private App app;
  private ChatStub stub;
  private ChatModel model;
  private Window window = Window.OURS;

  @BeforeEach
  void startWithClaude() {
    app = start(SETTINGS);
    stub = new AnthropicStub();
    model = Clients.anthropic(stub.url(), false, false);
  }

  @AfterEach
  void noRequestWasRefused() {
    stub.close();
    assertThat(stub.refusals()).isEmpty();
  }

  static Stream<Arguments> everyWindowAndMode() {
    return Stream.of(Window.values())
        .flatMap(window -> Stream.of(Mode.values()).map(mode -> Arguments.of(window, mode)));
  }

  private ChatClientRequestSpec ask(String question) {
    ChatClient.Builder client = app.bean(EngramAdvisor.class).attach(ChatClient.builder(model));
    if (window == Window.STOCK_ADVISOR) {
      client.defaultAdvisors(MessageChatMemoryAdvisor.builder(app.bean(ChatMemory.class)).build());
    }
    return with(App.withIds(client.build(), "ann", "friday"), tool(ChatStub.TOOL, any -> "{}"))
        .user(question);
  }

  private List<Message> stored() {
    return window == Window.OURS ? app.window(FRIDAY) : app.bean(ChatMemory.class).get("friday");
  }

  private static ReasoningPart signed(int reply) {
    return new ReasoningPart(
        THOUGHT + " over reply " + reply + ".",
        null,
        new OpaquePayload("anthropic", "signature", "signature-" + reply),
        Map.of());
  }

  @ParameterizedTest
  @MethodSource("everyWindowAndMode")
  void claudesThinkingIsStoredAndSentAgainAfterARestartAndIsNoEpisode(Window window, Mode mode) {
    this.window = window;
    stub.willAnswer("Room 3. ", "It has a view.");
    mode.send(ask("Which room?"));
    mode.send(ask("And the price?"));
    app = restart(app, SETTINGS);

    mode.send(ask("Thanks"));

    assertThat(((AssistantMessage) stored().get(1)).getParts())
        .containsExactly(signed(1), TextPart.of("Room 3. "), TextPart.of("It has a view."));
    assertThat(stub.lastRequest()).contains("signature-1", "signature-2");
    assertThat(app.texts(ANN)).hasSize(6).noneMatch(text -> text.contains(THOUGHT));
  }

  @ParameterizedTest
  @EnumSource
  void eachReplyOfAToolLoopKeepsItsOwnThinking(Mode mode) {
    stub.willCallTool("Let me look. ");
    stub.willCallTool();
    mode.send(ask("Which room?"));
    app = restart(app, SETTINGS);

    assertThat(stored())
        .filteredOn(AssistantMessage.class::isInstance)
        .map(reply -> ((AssistantMessage) reply).getReasoning())
        .containsExactly(List.of(signed(1)), List.of(signed(2)), List.of(signed(3)));
    mode.send(ask("Thanks"));
    assertThat(stub.lastRequest()).contains("signature-1", "signature-2", "signature-3");
  }

  /** That advisor keeps no tool round, so the answer no longer follows what produced it. */
  @ParameterizedTest
  @EnumSource
  void theStockAdvisorsAnswerAfterAToolLoopKeepsThinkingThatIsNotSent(Mode mode) {
    window = Window.STOCK_ADVISOR;
    stub.willCallTool();
    mode.send(ask("Which room?"));
    assertThat(stub.lastRequest()).contains("signature-1");

    mode.send(ask("And the price?"));
    mode.send(ask("Thanks"));

    assertThat(((AssistantMessage) stored().get(1)).getReasoning())
        .map(ReasoningPart::payload)
        .contains(signed(2).payload());
    assertThat(stub.lastRequest()).contains("signature-3").doesNotContain("signature-2");
  }

  @ParameterizedTest
  @MethodSource("everyWindowAndMode")
  void thinkingThatFollowedABlockIsStoredAndHeldBack(Window window, Mode mode) {
    this.window = window;
    app.memory().record(ANN.conversation("monday"), ALLERGY, "Noted.");
    mode.send(ask(DIET));
    assertThat(stub.lastRequest()).contains("<memory>");

    mode.send(ask("Thanks"));

    assertThat(((AssistantMessage) stored().get(1)).getReasoning()).containsExactly(signed(1));
    assertThat(stub.lastRequest()).contains("Noted.").doesNotContain(THOUGHT);
  }

  @Test
  void thinkingIsHeldBackOnceTheSystemPromptOrTheToolsHaveChanged() {
    Mode.PLAIN.send(ask("One"));
    Mode.PLAIN.send(ask("Two").system("Be brief."));
    assertThat(stub.lastRequest()).doesNotContain(THOUGHT);

    Mode.PLAIN.send(with(ask("Three"), tool("book", any -> "{}")));
    assertThat(stub.lastRequest()).doesNotContain(THOUGHT);

    Mode.PLAIN.send(ask("Four"));
    assertThat(stub.lastRequest())
        .contains("signature-1")
        .doesNotContain("signature-2", "signature-3");
  }

  @Test
  void thinkingIsHeldBackOnceAnEarlierTurnIsEvicted() {
    app = restart(app, "engram4j.embedder=none", "engram4j.window-size=4");
    for (String question : List.of("One", "Two", "Three", "Four")) {
      Mode.PLAIN.send(ask(question).advisors(param(EngramParams.RECALL, false)));
    }

    assertThat(stub.lastRequest()).contains("Three").doesNotContain("One", THOUGHT);
  }

  record Room(int number) {}

  @Test
  void thinkingThatFollowedAnEntitysFormatIsHeldBack() {
    stub.willAnswer("{\"number\": 3}");
    ask("Which room?").call().entity(Room.class);

    Mode.PLAIN.send(ask("Thanks"));

    assertThat(stub.lastRequest()).contains("Which room?").doesNotContain(THOUGHT);
  }

  private static final class LastWord implements BaseAdvisor {
    @Override
    public ChatClientRequest before(ChatClientRequest request, AdvisorChain chain) {
      return request.mutate().prompt(request.prompt().augmentUserMessage("Rewritten")).build();
    }

    @Override
    public ChatClientResponse after(ChatClientResponse response, AdvisorChain chain) {
      return response;
    }

    @Override
    public int getOrder() {
      return LOWEST_PRECEDENCE - 1;
    }
  }

  @ParameterizedTest
  @EnumSource
  void thinkingThatFollowedTheLastAdvisorsEditGoesBackWithThatEdit(Mode mode) {
    stub.willCallTool();
    mode.send(ask("Which room?").advisors(new LastWord()));
    assertThat(stub.lastRequest()).contains("signature-1");

    mode.send(ask("Thanks"));

    assertThat(stub.lastRequest())
        .contains("Rewritten", "signature-1")
        .doesNotContain("Which room?");
  }

  @ParameterizedTest
  @MethodSource("everyWindowAndMode")
  void geminiGetsItsThoughtsAndSignaturesBackWhateverPrecedesThem(Window window, Mode mode) {
    stub.close();
    stub = new GeminiStub();
    model = Clients.gemini(stub.url());

    twoTurnsWithABlockAndATool(window, mode);

    assertThat(stub.lastRequest()).contains("over reply 2", base64("signature-2"));
    if (window == Window.OURS) {
      assertThat(stub.lastRequest())
          .containsOnlyOnce("over reply 1")
          .contains(base64("signature-1"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void deepSeekGetsEachRepliesOwnReasoningBack(Mode mode) {
    stub.close();
    stub = new ChatCompletionsStub(ChatCompletionsStub.Dialect.DEEPSEEK);
    model = Clients.openAi(stub.url());

    twoTurnsWithABlockAndATool(Window.OURS, mode);

    assertThat(((AssistantMessage) stored().get(3)).getReasoning())
        .containsExactly(ReasoningPart.of(THOUGHT + " over reply 2."));
    assertThat(stub.lastRequest()).containsOnlyOnce("over reply 1").contains("over reply 2");
  }

  private void twoTurnsWithABlockAndATool(Window window, Mode mode) {
    this.window = window;
    app.memory().record(ANN.conversation("monday"), ALLERGY, "Noted.");
    stub.willCallTool();
    mode.send(ask(DIET));
    app = restart(app, SETTINGS);
    mode.send(ask("Thanks"));
    assertThat(app.texts(ANN)).noneMatch(text -> text.contains(THOUGHT));
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
