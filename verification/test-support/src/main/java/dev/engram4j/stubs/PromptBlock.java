package dev.engram4j.stubs;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * One content block of a request to Anthropic, without its {@code cache_control}.
 *
 * @param role a message's role, {@code "system"} or {@code "tools"}
 */
record PromptBlock(String role, JsonNode json) {
  boolean isHistory() {
    return role.equals("user") || role.equals("assistant");
  }

  boolean is(String type) {
    return field("type").equals(type);
  }

  String field(String name) {
    return json.path(name).asText();
  }
}
