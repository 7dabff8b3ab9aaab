package dev.engram4j.langchain4j;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** A loopback server in OpenAI's wire format that rejects malformed histories, as providers do. */
final class OpenAiStub implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  final List<JsonNode> requests = new CopyOnWriteArrayList<>();
  final Queue<Map<String, Object>> replies = new ConcurrentLinkedQueue<>();
  private final HttpServer server;

  OpenAiStub() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/chat/completions", this::chat);
    server.createContext("/embeddings", this::embed);
    server.start();
  }

  String url() {
    return "http://localhost:" + server.getAddress().getPort();
  }

  void thenSay(String text) {
    replies.add(Map.of("role", "assistant", "content", text));
  }

  void thenCall(String id, String tool, String arguments) {
    Map<String, Object> function = Map.of("name", tool, "arguments", arguments);
    Map<String, Object> call =
        Map.of("index", 0, "id", id, "type", "function", "function", function);
    replies.add(Map.of("role", "assistant", "tool_calls", List.of(call)));
  }

  private void chat(HttpExchange exchange) throws IOException {
    JsonNode request = JSON.readTree(exchange.getRequestBody());
    requests.add(request);
    try {
      Prompts.assertWellFormed(history(request));
    } catch (AssertionError malformed) {
      send(exchange, 400, json(Map.of("error", Map.of("message", malformed.getMessage()))));
      return;
    }
    boolean streamed = request.path("stream").asBoolean();
    Map<String, Object> choice =
        Map.of(
            "index", 0, streamed ? "delta" : "message", replies.remove(), "finish_reason", "stop");
    Map<String, Object> usage =
        Map.of("prompt_tokens", 70, "completion_tokens", 7, "total_tokens", 77);
    String body =
        json(Map.of("id", "1", "model", "stub", "choices", List.of(choice), "usage", usage));
    send(exchange, 200, streamed ? "data: " + body + "\n\ndata: [DONE]\n\n" : body);
  }

  /** A vector says whether the text's first 600 characters are about boats. */
  private void embed(HttpExchange exchange) throws IOException {
    List<Map<String, Object>> data = new ArrayList<>();
    for (JsonNode input : JSON.readTree(exchange.getRequestBody()).path("input")) {
      boolean boats = input.asText().matches("(?s).{0,600}(kayak|boat).*");
      data.add(Map.of("index", data.size(), "embedding", boats ? List.of(1, 0) : List.of(0, 1)));
    }
    send(exchange, 200, json(Map.of("data", data, "usage", Map.of("prompt_tokens", 1))));
  }

  /** Reads messages in OpenAI's format. */
  static List<ChatMessage> messages(JsonNode array) {
    List<ChatMessage> messages = new ArrayList<>();
    for (JsonNode message : array) {
      String text = message.path("content").textValue();
      List<ToolExecutionRequest> calls = new ArrayList<>();
      for (JsonNode call : message.path("tool_calls")) {
        JsonNode function = call.path("function");
        calls.add(
            ScriptedModel.call(
                call.path("id").asText(),
                function.path("name").asText(),
                function.path("arguments").asText()));
      }
      messages.add(
          switch (message.path("role").asText()) {
            case "system" -> SystemMessage.from(text);
            case "user" -> UserMessage.from(text);
            case "tool" ->
                ToolExecutionResultMessage.from(
                    message.path("tool_call_id").asText(), message.path("name").asText(), text);
            default -> AiMessage.builder().text(text).toolExecutionRequests(calls).build();
          });
    }
    return messages;
  }

  static List<ChatMessage> history(JsonNode request) {
    return messages(request.path("messages"));
  }

  private static String json(Object value) throws IOException {
    return JSON.writeValueAsString(value);
  }

  private static void send(HttpExchange exchange, int status, String body) throws IOException {
    byte[] bytes = body.getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
