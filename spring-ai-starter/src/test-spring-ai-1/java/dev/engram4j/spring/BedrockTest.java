package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.bedrock.converse.BedrockChatOptions;
import org.springframework.ai.bedrock.converse.api.BedrockCacheOptions;
import org.springframework.ai.bedrock.converse.api.BedrockCacheStrategy;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClient.ChatClientRequestSpec;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;

/** Bedrock's real client: no request has tool blocks without tools. */
class BedrockTest extends AppTestBase {
  private static final List<Message> OPEN_ROUND =
      List.of(
          new UserMessage("Which room?"),
          AssistantMessage.builder()
              .content("")
              .toolCalls(List.of(new ToolCall("use_1", "function", BedrockStub.TOOL, "{}")))
              .build(),
          ToolResponseMessage.builder()
              .responses(List.of(new ToolResponse("use_1", BedrockStub.TOOL, "Room 3 is free")))
              .build());

  private static BedrockStub bedrock;

  private App app;
  private ChatModel model;

  @BeforeAll
  static void startStub() throws IOException {
    bedrock = new BedrockStub();
  }

  @AfterAll
  static void stopStub() {
    bedrock.close();
  }

  @BeforeEach
  void giveEveryTurnABlockAndCacheTheHistory() {
    app = start("engram4j.embedder=none");
    app.memory().record(ANN.conversation("monday"), ALLERGY, "Noted.");
    use(BedrockCacheStrategy.CONVERSATION_HISTORY);
  }

  private void use(BedrockCacheStrategy strategy) {
    model =
        bedrock.model(
            BedrockChatOptions.builder()
                .model("stub")
                .cacheOptions(BedrockCacheOptions.builder().strategy(strategy).build())
                .build());
  }

  private ChatClientRequestSpec call() {
    ChatClient client = app.bean(EngramAdvisor.class).attach(ChatClient.builder(model)).build();
    return App.withIds(client, "ann", "friday");
  }

  private ChatClientRequestSpec callWithTool() {
    return with(call(), tool(BedrockStub.TOOL, any -> "Room 3 is free"));
  }

  @Test
  void theStubRefusesToolBlocksWithoutTools() {
    assertThatThrownBy(() -> model.call(new Prompt(OPEN_ROUND))).hasMessageContaining("toolConfig");
  }

  @ParameterizedTest
  @EnumSource
  void withoutToolsTheBlockIsInTheQuestion(Mode mode) {
    assertThat(mode.send(call().user(DIET))).isEqualTo("Noted.");

    assertThat(bedrock.lastMessages()).singleElement().asString().contains("peanuts", DIET);
  }

  @ParameterizedTest
  @EnumSource
  void withToolsTheBlockFollowsTheCachePoint(Mode mode) {
    mode.send(callWithTool().user(DIET));

    assertThat(bedrock.lastMessages().toString())
        .containsSubsequence(DIET, "cachePoint", "toolResult", "peanuts");
  }

  @ParameterizedTest
  @EnumSource
  void anEarlierToolRoundIsSentOnlyWithTools(Mode mode) {
    bedrock.willCallTool();
    mode.send(callWithTool().user("Which room?"));

    mode.send(call().user(DIET));
    assertThat(bedrock.lastMessages().findValuesAsText("role"))
        .containsExactly("user", "assistant", "user");

    mode.send(callWithTool().user("Book it"));
    assertThat(bedrock.lastMessages().toString()).contains("use_1", "Room 3 is free");
  }

  @Test
  void theSameHoldsWithNoCacheAndWithPortableOptions() {
    use(BedrockCacheStrategy.NONE);
    bedrock.willCallTool();
    Mode.PLAIN.send(callWithTool().user("Which room?"));

    assertThat(Mode.PLAIN.send(call().user(DIET))).isEqualTo("Noted.");
    ChatOptions portable = ChatOptions.builder().temperature(0.5).build();
    assertThat(Mode.PLAIN.send(call().options(portable).user(DIET))).isEqualTo("Noted.");
  }

  @Test
  void aRoundThatTheApplicationRanAndThatAwaitsItsAnswerIsSentAsText() {
    Mode.PLAIN.send(call().messages(OPEN_ROUND));

    assertThat(bedrock.lastMessages().findValuesAsText("role"))
        .containsExactly("user", "assistant", "user");
    assertThat(bedrock.lastMessages().get(2).toString()).contains("Room 3 is free");
  }
}
