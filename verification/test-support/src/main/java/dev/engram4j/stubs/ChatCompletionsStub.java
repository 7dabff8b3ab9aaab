package dev.engram4j.stubs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** OpenAI's {@code /chat/completions}, where each tool call needs its result right after it. */
public final class ChatCompletionsStub extends ChatStub {
  /** The servers that speak this format. */
  public enum Dialect {
    /** Keeps its thoughts to itself. */
    OPENAI,
    /**
     * Gives its thought as {@code reasoning_content}. By its page "Thinking Mode", a request with
     * tools must bring back that of every earlier reply.
     */
    DEEPSEEK,
    /** A local server that leaves the thought in the text, in tags. */
    LOCAL
  }

  private static final String REASONING = "reasoning_content";

  private final Dialect dialect;
  private final Set<String> thoughts = new HashSet<>();

  public ChatCompletionsStub(Dialect dialect) {
    this.dialect = dialect;
  }

  @Override
  Body answer(String path, JsonNode request) {
    check(request);
    Reply reply = nextReply();
    thoughts.add(reply.thought());
    String thought = dialect == Dialect.DEEPSEEK ? reply.thought() : "";
    String text = dialect == Dialect.LOCAL ? reply.taggedText() : reply.text();
    String finish = reply.callsTool() ? "tool_calls" : "stop";
    if (!request.path("stream").asBoolean()) {
      return Body.json(completion("message", withCall(message(thought, text), reply), finish));
    }
    List<Object> events = new ArrayList<>();
    tokens(thought).forEach(token -> events.add(completion("delta", message(token, ""), null)));
    tokens(text).forEach(token -> events.add(completion("delta", message("", token), null)));
    events.add(completion("delta", withCall(message("", ""), reply), null));
    events.add(completion("delta", message("", ""), finish));
    events.add("[DONE]");
    return serverSentEvents(events);
  }

  private void check(JsonNode request) {
    boolean needsThoughts = dialect == Dialect.DEEPSEEK && !request.path("tools").isEmpty();
    Set<String> open = new HashSet<>();
    for (JsonNode message : request.path("messages")) {
      String role = message.path("role").asText();
      if (role.equals("tool")) {
        require(open.remove(message.path("tool_call_id").asText()), "a result needs its call");
      } else {
        require(open.isEmpty(), "a call needs its result right after");
      }
      if (role.equals("assistant") && needsThoughts) {
        require(
            thoughts.contains(message.path(REASONING).asText()),
            "The reasoning_content in the thinking mode must be passed back to the API.");
      }
      message.path("tool_calls").forEach(call -> open.add(call.path("id").asText()));
    }
    require(open.isEmpty(), "a call needs its result right after");
  }

  /** Returns a whole reply that is only text. */
  static Body saying(String text, String finish) {
    return Body.json(completion("message", message("", text), finish));
  }

  private static ObjectNode message(String thought, String text) {
    ObjectNode message = object().put("role", "assistant").put("content", text);
    return thought.isEmpty() ? message : message.put(REASONING, thought);
  }

  private static ObjectNode withCall(ObjectNode message, Reply reply) {
    if (reply.callsTool()) {
      message
          .putArray("tool_calls")
          .addObject()
          .put("index", 0)
          .put("id", "call_" + reply.number())
          .put("type", "function")
          .putObject("function")
          .put("name", TOOL)
          .put("arguments", reply.arguments().toString());
    }
    return message;
  }

  private static ObjectNode completion(String field, ObjectNode message, String finish) {
    ObjectNode root = object().put("id", "1").put("created", 1).put("model", "stub");
    root.put("object", field.equals("delta") ? "chat.completion.chunk" : "chat.completion");
    root.putArray("choices")
        .addObject()
        .put("index", 0)
        .put("finish_reason", finish)
        .set(field, message);
    if (finish != null) {
      root.putObject("usage")
          .put("prompt_tokens", 70)
          .put("completion_tokens", 7)
          .put("total_tokens", 77);
    }
    return root;
  }
}
