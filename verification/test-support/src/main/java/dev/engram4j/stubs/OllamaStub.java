package dev.engram4j.stubs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Ollama's {@code /api/chat}, which has no rules on a history. If a request has {@code think}, the
 * thought comes in a field of its own; if not, in tags before the text.
 */
public final class OllamaStub extends ChatStub {
  @Override
  Body answer(String path, JsonNode request) {
    Reply reply = nextReply();
    boolean separates = request.path("think").asBoolean();
    String thought = separates ? reply.thought() : "";
    String text = separates ? reply.text() : reply.taggedText();
    if (!request.path("stream").asBoolean(true)) {
      return Body.json(done(withCall(response(thought, text), reply)));
    }
    List<ObjectNode> lines = new ArrayList<>();
    tokens(thought).forEach(token -> lines.add(response(token, "")));
    tokens(text).forEach(token -> lines.add(response("", token)));
    if (reply.callsTool()) {
      lines.add(withCall(response("", ""), reply));
    }
    lines.add(done(response("", "")));
    return new Body(
        "application/x-ndjson",
        lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
  }

  private static ObjectNode response(String thought, String text) {
    ObjectNode response =
        object().put("model", "stub").put("created_at", "2026-01-01T00:00:00Z").put("done", false);
    ObjectNode message = response.putObject("message").put("role", "assistant");
    message.put("content", text);
    if (!thought.isEmpty()) {
      message.put("thinking", thought);
    }
    return response;
  }

  private static ObjectNode withCall(ObjectNode response, Reply reply) {
    if (reply.callsTool()) {
      response
          .withArray("/message/tool_calls")
          .addObject()
          .put("id", "call_" + reply.number())
          .putObject("function")
          .put("name", TOOL)
          .set("arguments", reply.arguments());
    }
    return response;
  }

  private static ObjectNode done(ObjectNode response) {
    return response
        .put("done", true)
        .put("done_reason", "stop")
        .put("prompt_eval_count", 70)
        .put("eval_count", 7);
  }
}
