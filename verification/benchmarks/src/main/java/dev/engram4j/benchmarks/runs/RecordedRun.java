package dev.engram4j.benchmarks.runs;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.MemoryScope;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.V;
import dev.langchain4j.service.tool.ToolExecutor;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One run of tau-bench: a trial of a task, as OpenAI's messages. */
record RecordedRun(int task, int trial, List<JsonNode> messages) {

  interface Airline {
    @UserMessage("{{text}}")
    String chat(@MemoryId MemoryScope run, @V("text") String text);
  }

  /** An error after which the same tool succeeded. */
  record CuredError(String tool, String error) {}

  static RecordedRun of(JsonNode run) {
    return new RecordedRun(
        run.path("task_id").asInt(),
        run.path("trial").asInt(),
        run.path("traj").valueStream().toList());
  }

  String opening() {
    return textOf(from("user").get(0));
  }

  List<CuredError> curedErrors() {
    List<CuredError> open = new ArrayList<>();
    List<CuredError> cured = new ArrayList<>();
    for (JsonNode result : from("tool")) {
      String tool = result.path("name").asText();
      if (textOf(result).startsWith("Error")) {
        open.add(new CuredError(tool, textOf(result)));
      } else {
        open.stream().filter(error -> error.tool().equals(tool)).forEach(cured::add);
        open.removeAll(cured);
      }
    }
    return cured;
  }

  /** Plays the run through a real service, whose model and tools repeat the recording. */
  void replay(LongTermMemory memory, MemoryScope scope) {
    Deque<JsonNode> replies = new ArrayDeque<>(from("assistant"));
    Deque<JsonNode> results = new ArrayDeque<>(from("tool"));
    Map<ToolSpecification, ToolExecutor> tools = new HashMap<>();
    for (JsonNode result : results) {
      tools.put(
          ToolSpecification.builder().name(result.path("name").asText()).build(),
          (request, id) -> textOf(results.remove()));
    }
    ChatModel model =
        new ChatModel() {
          @Override
          public ChatResponse doChat(ChatRequest request) {
            // A recording stops before the model's last answer.
            AiMessage reply =
                replies.isEmpty() ? AiMessage.from("Goodbye.") : reply(replies.remove());
            return ChatResponse.builder().aiMessage(reply).build();
          }
        };
    Airline airline =
        memory.attach(AiServices.builder(Airline.class).chatModel(model).tools(tools)).build();
    from("user").forEach(message -> airline.chat(scope, textOf(message)));
  }

  private static AiMessage reply(JsonNode message) {
    return AiMessage.builder()
        .text(message.path("content").textValue())
        .toolExecutionRequests(
            message
                .path("tool_calls")
                .valueStream()
                .map(
                    call ->
                        ToolExecutionRequest.builder()
                            .id(call.path("id").asText())
                            .name(call.at("/function/name").asText())
                            .arguments(call.at("/function/arguments").asText())
                            .build())
                .toList())
        .build();
  }

  private List<JsonNode> from(String role) {
    return messages.stream().filter(message -> message.path("role").asText().equals(role)).toList();
  }

  private static String textOf(JsonNode message) {
    return message.path("content").asText("");
  }
}
