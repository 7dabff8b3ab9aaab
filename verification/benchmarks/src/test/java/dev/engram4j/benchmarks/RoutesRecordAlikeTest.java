package dev.engram4j.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeKind;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.engram4j.spring.EngramAdvisor;
import dev.engram4j.spring.EngramParams;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.guardrail.OutputGuardrail;
import dev.langchain4j.guardrail.OutputGuardrailResult;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserName;
import dev.langchain4j.service.tool.ToolExecutor;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.DefaultToolDefinition;
import org.springframework.ai.tool.definition.ToolDefinition;

/** One scripted conversation leaves the same episodes, whichever framework and wiring carry it. */
class RoutesRecordAlikeTest {
  private static final MemoryScope SCOPE = MemoryScope.user("ann").conversation("monday");
  private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");

  // The script: the model calls a tool for the second question, and answers the third with a blank.
  private static final String GREETING = "I live in Kyoto.";
  private static final String TASK = "Is room 3 free?";
  private static final String THANKS = "Thanks.";
  private static final String ANSWER = "Yes, it is free.";
  private static final String ARGUMENTS = "{\"room\":3}";
  private static final String RESULT = "vacant";

  enum Route {
    SPRING,
    ATTACHED,
    PAIR
  }

  interface Assistant {
    String chat(@MemoryId MemoryScope scope, @dev.langchain4j.service.UserMessage String message);

    String chatAs(
        @MemoryId MemoryScope scope,
        @UserName String name,
        @dev.langchain4j.service.UserMessage String message);
  }

  private record Stored(String text, ZoneId zone, Optional<String> speaker, EpisodeKind kind) {}

  private final Engram memory =
      Engram.builder().inMemory().turnDeadline(Duration.ofMinutes(1)).failTurns(true).build();
  private boolean rejectsReplies;

  @AfterEach
  void close() {
    memory.close();
  }

  @ParameterizedTest
  @EnumSource
  void aChatKeepsTheWordsOfBothSidesInTheUsersZone(Route route) {
    List.of(GREETING, TASK, THANKS).forEach(chat(route, RecallProfile.chatbot()));

    assertThat(stored())
        .containsExactly(
            message(GREETING), message("Noted."), message(TASK), message(ANSWER), message(THANKS));
  }

  @ParameterizedTest
  @EnumSource
  void anAgentsRunKeepsItsStepsToo(Route route) {
    List.of(GREETING, TASK, THANKS).forEach(chat(route, RecallProfile.agent()));

    assertThat(stored())
        .containsExactly(
            message(GREETING),
            episode("Noted.", null, EpisodeKind.OUTCOME),
            message(TASK),
            episode("Called check with " + ARGUMENTS, null, EpisodeKind.TOOL_CALL),
            episode("check with " + ARGUMENTS + " returned: vacant", "check", EpisodeKind.OUTCOME),
            episode(ANSWER, null, EpisodeKind.OUTCOME),
            message(THANKS));
  }

  /** Spring AI's messages have no name. */
  @ParameterizedTest
  @EnumSource(names = {"ATTACHED", "PAIR"})
  void aNamedUserIsTheSpeaker(Route route) {
    service(route, RecallProfile.chatbot()).chatAs(SCOPE, "Ann", GREETING);

    assertThat(stored())
        .containsExactly(episode(GREETING, "Ann", EpisodeKind.MESSAGE), message("Noted."));
  }

  /** A store cannot see guardrails. */
  @ParameterizedTest
  @EnumSource(names = {"SPRING", "ATTACHED"})
  void aRejectedRunKeepsItsStepsButNotTheReplyThatTheGuardrailQuotes(Route route) {
    rejectsReplies = true;

    assertThatThrownBy(() -> chat(route, RecallProfile.agent()).accept(TASK))
        .hasMessageContaining(ANSWER);

    assertThat(stored()).extracting(Stored::text).hasSize(4).noneMatch(t -> t.contains(ANSWER));
    assertThat(stored().get(3).text()).startsWith("The run for " + TASK + " failed with ");
  }

  private Consumer<String> chat(Route route, RecallProfile profile) {
    if (route != Route.SPRING) {
      Assistant assistant = service(route, profile);
      return question -> assistant.chat(SCOPE, question);
    }
    ChatClient client =
        EngramAdvisor.builder(memory)
            .build()
            .attach(ChatClient.builder(springModel()))
            .defaultAdvisors(new SpringGuardrail())
            .defaultAdvisors(
                call ->
                    call.param(EngramParams.SCOPE, SCOPE)
                        .param(EngramParams.ZONE, TOKYO)
                        .param(EngramParams.PROFILE, profile))
            .defaultOptions(
                ToolCallingChatOptions.builder().toolCallbacks(new SpringTool()).build())
            .build();
    return question -> client.prompt().user(question).call().content();
  }

  private Assistant service(Route route, RecallProfile profile) {
    LongTermMemory longTerm =
        LongTermMemory.of(memory).profile(profile).queries((scope, query) -> query.zone(TOKYO));
    ToolExecutor check = (request, memoryId) -> RESULT;
    AiServices<Assistant> builder =
        AiServices.builder(Assistant.class)
            .chatModel(new LangChain4jModel())
            .outputGuardrails(new LangChain4jGuardrail())
            .tools(Map.of(ToolSpecification.builder().name("check").build(), check));
    return route == Route.ATTACHED
        ? longTerm.attach(builder).build()
        : builder
            .chatMemoryProvider(longTerm.chatMemoryProvider())
            .contentRetriever(longTerm.contentRetriever())
            .build();
  }

  /** Returns the script's answer to a message, which may have the block before or after it. */
  private static String answerTo(String message) {
    String words = message.replaceAll("(?s)<memory>.*</memory>", "");
    return words.contains(TASK) ? ANSWER : words.contains(THANKS) ? " " : "Noted.";
  }

  /** On Spring AI 1.1, which this module uses, a model runs the tools itself. */
  private static ChatModel springModel() {
    return prompt -> {
      String answer = answerTo(prompt.getUserMessage().getText());
      if (answer.equals(ANSWER) && prompt.getOptions() instanceof ToolCallingChatOptions options) {
        options.getToolCallbacks().get(0).call(ARGUMENTS);
      }
      return new ChatResponse(List.of(new Generation(new AssistantMessage(answer))));
    };
  }

  private static final class SpringTool implements ToolCallback {
    @Override
    public ToolDefinition getToolDefinition() {
      return new DefaultToolDefinition("check", "Checks a room.", "{}");
    }

    @Override
    public String call(String arguments) {
      return RESULT;
    }
  }

  private final class SpringGuardrail implements CallAdvisor {
    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
      ChatClientResponse response = chain.nextCall(request);
      if (rejectsReplies) {
        throw new IllegalStateException("Rejected: " + response.chatResponse());
      }
      return response;
    }

    @Override
    public String getName() {
      return "guardrail";
    }

    @Override
    public int getOrder() {
      return 0;
    }
  }

  private static final class LangChain4jModel implements dev.langchain4j.model.chat.ChatModel {
    @Override
    public dev.langchain4j.model.chat.response.ChatResponse doChat(ChatRequest request) {
      AiMessage reply = AiMessage.from(ANSWER);
      if (request.messages().get(request.messages().size() - 1) instanceof UserMessage asked) {
        String answer = answerTo(asked.singleText());
        var call = ToolExecutionRequest.builder().id("1").name("check").arguments(ARGUMENTS);
        reply = answer.equals(ANSWER) ? AiMessage.from(call.build()) : AiMessage.from(answer);
      }
      return dev.langchain4j.model.chat.response.ChatResponse.builder().aiMessage(reply).build();
    }
  }

  private final class LangChain4jGuardrail implements OutputGuardrail {
    @Override
    public OutputGuardrailResult validate(AiMessage reply) {
      return rejectsReplies ? fatal("Rejected: " + reply.text()) : success();
    }
  }

  /** Returns the episodes, oldest first. */
  private List<Stored> stored() {
    List<Stored> stored = new ArrayList<>();
    for (EpisodicEntry entry : memory.episodes(SCOPE).list(100).items()) {
      stored.add(0, new Stored(entry.text(), entry.zone(), entry.speaker(), entry.kind()));
    }
    return stored;
  }

  private static Stored message(String text) {
    return episode(text, null, EpisodeKind.MESSAGE);
  }

  private static Stored episode(String text, @Nullable String speaker, EpisodeKind kind) {
    return new Stored(text, TOKYO, Optional.ofNullable(speaker), kind);
  }
}
