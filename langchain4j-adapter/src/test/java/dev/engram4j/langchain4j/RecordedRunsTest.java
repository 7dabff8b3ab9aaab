package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeKind;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.V;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.store.memory.chat.ChatMemoryStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Replays the airline runs of tau-bench, which are not part of the repository. */
@EnabledIfEnvironmentVariable(named = "ENGRAM4J_DATA", matches = ".+")
class RecordedRunsTest extends ServiceFixture {
  interface Airline {
    @dev.langchain4j.service.SystemMessage("{{policy}}")
    @dev.langchain4j.service.UserMessage("{{text}}")
    Result<String> chat(
        @MemoryId MemoryScope run, @V("policy") String policy, @V("text") String text);
  }

  private final List<List<ChatMessage>> runs = new ArrayList<>();

  @Override
  EngramBuilder settings() {
    return super.settings().keywordOnly().profile(RecallProfile.agent());
  }

  @BeforeEach
  void readRuns() throws IOException {
    Path file = Path.of(System.getenv("ENGRAM4J_DATA"), "agent", "gpt-4o-airline.json");
    for (JsonNode run : new ObjectMapper().readTree(file.toFile())) {
      runs.add(OpenAiStub.messages(run.path("traj")));
    }
    assertThat(runs).hasSize(200);
  }

  private static MemoryScope scope(int run) {
    return MemoryScope.user("customer " + run % 50).conversation("run " + run);
  }

  @Test
  void everyRunThroughTheStockWindowComesBackEqualAfterARestart() {
    ChatMemoryStore store = longTerm().chatMemoryStore();
    for (int i = 0; i < runs.size(); i++) {
      MessageWindowChatMemory.builder()
          .id(scope(i))
          .maxMessages(100)
          .chatMemoryStore(store)
          .build()
          .add(runs.get(i));
    }
    restart();

    for (int i = 0; i < runs.size(); i++) {
      assertThat(window(scope(i))).isEqualTo(runs.get(i));
    }
  }

  @Test
  void everyRunThroughAnAttachedServiceComesBackEqualAfterARestart() {
    List<List<ChatMessage>> expected = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      expected.add(replay(scope(i), runs.get(i)));
      model.requests.clear();
    }
    restart();

    for (int i = 0; i < runs.size(); i++) {
      assertThat(window(scope(i))).isEqualTo(expected.get(i));
      assertThat(episodes(scope(i)))
          .filteredOn(episode -> episode.kind().equals(EpisodeKind.TOOL_CALL))
          .hasSameSizeAs(
              runs.get(i).stream().filter(ToolExecutionResultMessage.class::isInstance).toList());
    }
  }

  /** A recording stops before the model's last answer, so each run is given one. */
  private List<ChatMessage> replay(MemoryScope scope, List<ChatMessage> run) {
    List<ChatMessage> expected = new ArrayList<>();
    Deque<String> results = new ArrayDeque<>();
    Map<ToolSpecification, ToolExecutor> tools = new HashMap<>();
    for (ChatMessage message : run) {
      if (message instanceof ToolExecutionResultMessage result) {
        results.add(result.text());
        tools.put(
            ToolSpecification.builder().name(result.toolName()).build(),
            (request, id) -> results.remove());
        expected.add(
            ToolExecutionResultMessage.builder()
                .id(result.id())
                .toolName(result.toolName())
                .text(result.text())
                .isError(false)
                .build());
      } else {
        expected.add(message);
      }
    }
    expected.add(AiMessage.from("Goodbye."));
    for (ChatMessage message : expected) {
      if (message instanceof AiMessage reply) {
        model.then(() -> reply);
      }
    }
    Airline airline =
        longTerm()
            .window(100)
            .attach(AiServices.builder(Airline.class).chatModel(model).tools(tools))
            .build();
    for (ChatMessage message : run) {
      if (message instanceof UserMessage question) {
        airline.chat(scope, Prompts.text(run.get(0)), question.singleText());
      }
    }
    return expected;
  }
}
