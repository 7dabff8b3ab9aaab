package dev.engram4j.stubs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Anthropic's Messages API, with the rules of its pages "Preserved thinking" and "Prompt caching".
 * A thinking block is valid only after the very prompt that produced it. Thinking blocks may be
 * left out from the start or the end, but not from the middle.
 */
public final class AnthropicStub extends ChatStub {
  /** What a signature vouches for. {@code previous} is the signature before it, or empty. */
  private record Signed(String thought, List<PromptBlock> prefix, String previous) {}

  private final Map<String, Signed> signatures = new HashMap<>();
  private final PrefixCache cache = new PrefixCache();
  private volatile boolean thinks = true;

  /** Leaves the thinking block out of later replies. */
  public void stopThinking() {
    thinks = false;
  }

  /** Returns how many characters of messages all requests together have read from the cache. */
  public long historyReadFromCache() {
    return cache.historyRead();
  }

  @Override
  Body answer(String path, JsonNode request) {
    List<PromptBlock> prompt = new ArrayList<>();
    List<Integer> breakpoints = new ArrayList<>();
    flatten(request, prompt, breakpoints);
    require(breakpoints.size() <= 4, "at most four blocks may have cache_control");
    checkTurns(prompt);
    String lastSignature = checkThinking(prompt);
    cache.serve(prompt, breakpoints);

    Reply reply = nextReply();
    String signature = "signature-" + reply.number();
    signatures.put(signature, new Signed(reply.thought(), withoutThinking(prompt), lastSignature));
    ArrayNode content = content(reply, signature);
    if (!thinks) {
      content.remove(0);
    }
    String stop = reply.callsTool() ? "tool_use" : "end_turn";
    return request.path("stream").asBoolean()
        ? events(content, stop)
        : Body.json(message().put("stop_reason", stop).set("content", content));
  }

  /** Lists the blocks in the order in which they are cached, and the indexes of the marked ones. */
  private static void flatten(JsonNode request, List<PromptBlock> prompt, List<Integer> marked) {
    add("tools", request.path("tools"), prompt, marked);
    add("system", request.path("system"), prompt, marked);
    for (JsonNode message : request.path("messages")) {
      require(!message.path("content").toString().equals("[]"), "a message must have content");
      add(message.path("role").asText(), message.path("content"), prompt, marked);
    }
    if (request.hasNonNull("cache_control")) {
      marked.add(prompt.size() - 1);
    }
  }

  private static void add(
      String role, JsonNode content, List<PromptBlock> prompt, List<Integer> marked) {
    Iterable<JsonNode> blocks = content.isTextual() ? List.of(text(content.asText())) : content;
    for (JsonNode block : blocks) {
      if (block.hasNonNull("cache_control")) {
        marked.add(prompt.size());
      }
      prompt.add(new PromptBlock(role, block.<ObjectNode>deepCopy().without("cache_control")));
    }
  }

  private static void checkTurns(List<PromptBlock> prompt) {
    Set<String> open = new HashSet<>();
    String previous = "";
    for (PromptBlock block : prompt.stream().filter(PromptBlock::isHistory).toList()) {
      if (block.is("tool_result")) {
        require(open.remove(block.field("tool_use_id")), "a tool_result needs its tool_use");
      } else {
        boolean sameReply = block.role().equals("assistant") && previous.equals("assistant");
        require(open.isEmpty() || sameReply, "a tool_use needs its tool_result right after");
      }
      if (block.is("tool_use")) {
        open.add(block.field("id"));
      }
      require(!block.is("text") || !block.field("text").isBlank(), "a text must not be blank");
      previous = block.role();
    }
    require(open.isEmpty() && previous.equals("user"), "the user must speak last");
  }

  /** Returns the last signature of the prompt, or an empty text. */
  private String checkThinking(List<PromptBlock> prompt) {
    String previous = "";
    int startOfReply = 0;
    for (int i = 0; i < prompt.size(); i++) {
      PromptBlock block = prompt.get(i);
      if (!block.role().equals("assistant")) {
        startOfReply = i + 1;
      } else if (block.is("thinking")) {
        Signed signed = signatures.get(block.field("signature"));
        require(
            signed != null
                && signed.thought().equals(block.field("thinking"))
                && signed.prefix().equals(withoutThinking(prompt.subList(0, startOfReply)))
                && (previous.isEmpty() || previous.equals(signed.previous())),
            "Invalid signature in thinking block: it is bound to a different conversation");
        previous = block.field("signature");
      }
    }
    return previous;
  }

  private static List<PromptBlock> withoutThinking(List<PromptBlock> prompt) {
    return prompt.stream().filter(block -> !block.is("thinking")).toList();
  }

  private static ArrayNode content(Reply reply, String signature) {
    ArrayNode content = object().arrayNode();
    content
        .addObject()
        .put("type", "thinking")
        .put("thinking", reply.thought())
        .put("signature", signature);
    reply.parts().forEach(part -> content.add(text(part)));
    if (reply.callsTool()) {
      content
          .addObject()
          .put("type", "tool_use")
          .put("id", "toolu_" + reply.number())
          .put("name", TOOL)
          .<ObjectNode>set("input", reply.arguments())
          .set("caller", typed("direct"));
    }
    return content;
  }

  private static Body events(ArrayNode content, String stop) {
    List<ObjectNode> events = new ArrayList<>();
    events.add(typed("message_start").set("message", message()));
    for (int i = 0; i < content.size(); i++) {
      ObjectNode start = content.get(i).deepCopy();
      List<ObjectNode> deltas = moveToDeltas(start);
      events.add(typed("content_block_start").put("index", i).set("content_block", start));
      for (ObjectNode delta : deltas) {
        events.add(typed("content_block_delta").put("index", i).set("delta", delta));
      }
      events.add(typed("content_block_stop").put("index", i));
    }
    ObjectNode end = typed("message_delta");
    end.putObject("delta").put("stop_reason", stop);
    end.putObject("usage").put("output_tokens", 7);
    events.add(end);
    events.add(typed("message_stop"));
    return new Body(
        "text/event-stream",
        events.stream()
            .map(event -> "event: " + event.path("type").asText() + "\ndata: " + event + "\n\n")
            .collect(Collectors.joining()));
  }

  /** Empties a block, and returns the deltas that fill it again. */
  private static List<ObjectNode> moveToDeltas(ObjectNode block) {
    String type = block.path("type").asText();
    List<ObjectNode> deltas = new ArrayList<>();
    if (type.equals("tool_use")) {
      String input = block.replace("input", object()).toString();
      return List.of(typed("input_json_delta").put("partial_json", input));
    }
    tokens(block.path(type).asText()).forEach(t -> deltas.add(typed(type + "_delta").put(type, t)));
    block.put(type, "");
    if (type.equals("thinking")) {
      deltas.add(typed("signature_delta").put("signature", block.path("signature").asText()));
      block.put("signature", "");
    }
    return deltas;
  }

  private static ObjectNode message() {
    ObjectNode message =
        typed("message").put("id", "msg_1").put("role", "assistant").put("model", "stub");
    message.putArray("content");
    message.putObject("usage").put("input_tokens", 70).put("output_tokens", 7);
    return message;
  }

  private static ObjectNode text(String text) {
    return typed("text").put("text", text);
  }

  private static ObjectNode typed(String type) {
    return object().put("type", type);
  }
}
