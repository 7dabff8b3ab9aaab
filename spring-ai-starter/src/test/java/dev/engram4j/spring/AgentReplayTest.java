package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.MemoryScope;
import dev.engram4j.spring.Provider.Call;
import dev.engram4j.spring.Provider.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.tool.ToolCallback;

/** Replays recorded runs of a tool-using agent, from the folder that ENGRAM4J_DATA names. */
class AgentReplayTest extends AppTestBase {
  private static final String[] PROPERTIES = {
    "engram4j.embedder=none", "engram4j.window-size=1000", "engram4j.recall.profile=agent"
  };

  /** The recordings stop before the agent's last answer. */
  private static final String FAREWELL = "Goodbye.";

  private final List<List<Message>> runs = new ArrayList<>();

  @BeforeEach
  void readRuns() throws IOException {
    String data = System.getenv("ENGRAM4J_DATA");
    assumeTrue(data != null, "Skipped: ENGRAM4J_DATA names no folder of recorded runs.");
    for (JsonNode run :
        Provider.JSON.readTree(Path.of(data, "agent", "gpt-4o-airline.json").toFile())) {
      runs.add(
          Stream.concat(
                  run.path("traj").valueStream().map(AgentReplayTest::message),
                  Stream.of(new AssistantMessage(FAREWELL)))
              .toList());
    }
    assertThat(runs).hasSize(200);
  }

  @Test
  void everyWindowAddedMessageByMessageComesBackEqual() {
    App app = start(PROPERTIES);
    for (int run = 0; run < runs.size(); run++) {
      for (Message message : runs.get(run)) {
        app.bean(ChatMemory.class).add("run-" + run, message);
      }
    }

    ChatMemory windows = restart(app, PROPERTIES).bean(ChatMemory.class);
    for (int run = 0; run < runs.size(); run++) {
      assertThat(windows.get("run-" + run)).isEqualTo(runs.get(run));
    }
  }

  @Test
  void everyRunPlayedThroughAChatClientLeavesItsWindow() {
    App app = start(PROPERTIES);
    List<List<Message>> before = new ArrayList<>();
    for (int run = 0; run < runs.size(); run++) {
      play(app, scope(run), runs.get(run));
      before.add(app.window(scope(run)));
    }

    app = restart(app, PROPERTIES);
    for (int run = 0; run < runs.size(); run++) {
      List<Message> window = app.window(scope(run));
      assertThat(window).isEqualTo(before.get(run));
      assertThat(window.stream().map(AgentReplayTest::gist))
          .containsExactlyElementsOf(
              runs.get(run).stream().skip(1).map(AgentReplayTest::gist).toList());
    }
  }

  private static MemoryScope scope(int run) {
    return MemoryScope.user("customer-" + run % 50).conversation("run-" + run);
  }

  private void play(App app, MemoryScope scope, List<Message> run) {
    provider.reset();
    Queue<String> results = new ConcurrentLinkedQueue<>();
    Map<String, ToolCallback> tools = new HashMap<>();
    for (Message message : run) {
      if (message instanceof AssistantMessage answer) {
        provider.will(
            Reply.calls(
                answer.getText(),
                answer.getToolCalls().stream()
                    .map(call -> new Call(call.id(), call.name(), call.arguments()))
                    .toArray(Call[]::new)));
      } else if (message instanceof ToolResponseMessage result) {
        results.add(result.getResponses().get(0).responseData());
        tools.computeIfAbsent(
            result.getResponses().get(0).name(), name -> tool(name, arguments -> results.remove()));
      }
    }
    for (Message message : run) {
      if (message instanceof UserMessage) {
        with(app.as(null, null), tools.values().toArray(ToolCallback[]::new))
            .advisors(param("engram4j_scope", scope))
            .messages(run.get(0), message)
            .call()
            .content();
      }
    }
  }

  /** Leaves out the metadata that the client adds to what was recorded. */
  private static List<Object> gist(Message message) {
    return List.of(
        message.getMessageType(),
        requireNonNullElse(message.getText(), ""),
        message instanceof AssistantMessage answer ? answer.getToolCalls() : List.of(),
        message instanceof ToolResponseMessage tool ? tool.getResponses() : List.of());
  }

  private static Message message(JsonNode node) {
    String text = node.path("content").textValue();
    return switch (node.path("role").asText()) {
      case "system" -> new SystemMessage(text);
      case "user" -> new UserMessage(text);
      case "tool" ->
          ToolResponseMessage.builder()
              .responses(
                  List.of(
                      new ToolResponseMessage.ToolResponse(
                          node.path("tool_call_id").asText(), node.path("name").asText(), text)))
              .build();
      default ->
          AssistantMessage.builder()
              .content(text)
              .toolCalls(
                  node.path("tool_calls")
                      .valueStream()
                      .map(
                          call ->
                              new AssistantMessage.ToolCall(
                                  call.path("id").asText(),
                                  "function",
                                  call.at("/function/name").asText(),
                                  call.at("/function/arguments").asText()))
                      .toList())
              .build();
    };
  }
}
