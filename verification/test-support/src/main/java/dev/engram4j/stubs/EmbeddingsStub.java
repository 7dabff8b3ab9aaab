package dev.engram4j.stubs;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** OpenAI's {@code /embeddings}, with a limit on a batch. A vector holds its text's length. */
public final class EmbeddingsStub extends StubServer {
  private final int limit;

  public EmbeddingsStub(int limit) {
    this.limit = limit;
  }

  @Override
  Body answer(String path, JsonNode request) {
    JsonNode input = request.path("input");
    require(input.size() <= limit, "batch size is invalid, it should not be larger than " + limit);
    ObjectNode root = object().put("object", "list").put("model", "stub");
    root.putObject("usage").put("prompt_tokens", 1).put("total_tokens", 1);
    ArrayNode data = root.putArray("data");
    for (JsonNode text : input) {
      ObjectNode item = object().put("object", "embedding").put("index", data.size());
      item.putArray("embedding").add((float) text.asText().length()).add(1f);
      data.add(item);
    }
    return Body.json(root);
  }
}
