package dev.engram4j.spring;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.content.Media;

/**
 * One part of a message, on any line of Spring AI. It holds all that a part of 2.1 does.
 *
 * @param payload what the provider wants back with this part, such as a signature
 */
record Part(Content content, @Nullable Payload payload, Map<String, String> attributes) {
  sealed interface Content {}

  record Text(String text) implements Content {}

  record Thought(@Nullable String text, @Nullable String summary) implements Content {}

  record Call(ToolCall call) implements Content {}

  record Medium(Media media) implements Content {}

  /** A provider's own block, for which Spring AI has no type. */
  record Unknown(String provider, String kind, String json) implements Content {}

  record Result(@Nullable String id, @Nullable String name, List<Part> parts, boolean isError)
      implements Content {
    static Result of(ToolResponse response) {
      String data = response.responseData();
      return new Result(
          response.id(), response.name(), data == null ? List.of() : List.of(text(data)), false);
    }

    Result with(List<Part> others) {
      return new Result(id, name, others, isError);
    }

    @SuppressWarnings("NullAway") // Spring AI allows these nulls, and does not declare them.
    ToolResponse response() {
      return new ToolResponse(id, name, PartTexts.joined(parts));
    }
  }

  record Payload(String provider, String kind, String data) {}

  static Part of(Content content) {
    return new Part(content, null, Map.of());
  }

  static Part text(String text) {
    return of(new Text(text));
  }

  /** Returns the contents of one kind, in order. */
  static <C extends Content> List<C> all(List<Part> parts, Class<C> kind) {
    return parts.stream().map(Part::content).filter(kind::isInstance).map(kind::cast).toList();
  }

  Part with(Content other) {
    return new Part(other, payload, attributes);
  }

  /** Returns whether this is text and nothing besides. */
  boolean isPlainText() {
    return content instanceof Text && payload == null && attributes.isEmpty();
  }
}
