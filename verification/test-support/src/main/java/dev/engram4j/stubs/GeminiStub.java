package dev.engram4j.stubs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Google's {@code generateContent}, with the rules of its page "Thought signatures": each step of
 * the current turn needs the signature of its function call, and earlier turns need none.
 */
public final class GeminiStub extends ChatStub {
  private final Set<String> signatures = new HashSet<>();

  @Override
  Body answer(String path, JsonNode request) {
    check(request.path("contents"));
    Reply reply = nextReply();
    List<ObjectNode> parts = parts(reply);
    if (!request.at("/generationConfig/thinkingConfig/includeThoughts").asBoolean()) {
      parts.remove(0);
    }
    if (!path.endsWith(":streamGenerateContent")) {
      return Body.json(response(parts, true));
    }
    List<ObjectNode> chunks = new ArrayList<>();
    for (ObjectNode part : parts) {
      chunks.add(response(List.of(part), chunks.size() == parts.size() - 1));
    }
    return serverSentEvents(chunks);
  }

  private void check(JsonNode contents) {
    int open = 0;
    String previous = "";
    boolean currentTurnIsSigned = true;
    for (JsonNode content : contents) {
      String role = content.path("role").asText();
      JsonNode parts = content.path("parts");
      int calls = parts.findValues("functionCall").size();
      int responses = parts.findValues("functionResponse").size();
      require(!parts.isEmpty(), "contents.parts must not be empty");
      require(responses == open, "each function call needs its response in the next turn");
      require(calls == 0 || previous.equals("user"), "a function call must follow a user's turn");
      if (calls > 0) {
        JsonNode signature = parts.findParent("functionCall").path("thoughtSignature");
        currentTurnIsSigned &= signatures.contains(signature.asText());
      } else if (role.equals("user") && responses == 0) {
        currentTurnIsSigned = true;
      }
      open = calls;
      previous = role;
    }
    require(previous.equals("user"), "the user must speak last");
    require(currentTurnIsSigned, "Function call is missing a thought_signature");
  }

  /** The signature is on the function call, or else on the last part. */
  private List<ObjectNode> parts(Reply reply) {
    List<ObjectNode> parts = new ArrayList<>();
    parts.add(object().put("text", reply.thought()).put("thought", true));
    reply.parts().forEach(text -> parts.add(object().put("text", text)));
    if (reply.callsTool()) {
      parts.add(
          object().set("functionCall", object().put("name", TOOL).set("args", reply.arguments())));
    }
    String signature =
        Base64.getEncoder().encodeToString(("signature-" + reply.number()).getBytes(UTF_8));
    signatures.add(signature);
    parts.get(parts.size() - 1).put("thoughtSignature", signature);
    return parts;
  }

  private static ObjectNode response(List<ObjectNode> parts, boolean isLast) {
    ObjectNode response = object().put("responseId", "1").put("modelVersion", "stub");
    ObjectNode candidate = response.putArray("candidates").addObject().put("index", 0);
    candidate.putObject("content").put("role", "model").putArray("parts").addAll(parts);
    if (isLast) {
      candidate.put("finishReason", "STOP");
    }
    response
        .putObject("usageMetadata")
        .put("promptTokenCount", 70)
        .put("candidatesTokenCount", 7)
        .put("totalTokenCount", 77);
    return response;
  }
}
