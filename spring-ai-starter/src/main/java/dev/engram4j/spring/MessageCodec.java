package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EngramException;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.MessageType;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;

/**
 * Translates Spring AI's messages to stored ones and back. What a message holds beyond its text is
 * the JSON object {@code {"spring-ai": {"calls", "results", "media", "parts", "metadata",
 * "reasoning"}}}, a form that must stay readable for ever. {@link PartsJson} has the first four.
 */
final class MessageCodec {
  private static final String FORMAT = "spring-ai";
  private static final String PREFIX = "{\"" + FORMAT + "\":";

  // A picture is one long string, and what was written must be readable.
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private MessageCodec() {}

  /** Returns as much of a message as the rules of a window look at. */
  static WindowMessage outline(Message message) {
    Stream<String> ids =
        Stream.concat(
            Messages.calls(message).stream().map(ToolCall::id),
            Messages.results(message).stream().map(ToolResponse::id));
    return WindowMessage.of(
        WindowMessage.Type.valueOf(message.getMessageType().name()),
        message instanceof AssistantMessage reply && reply.getText() != null
            ? Answers.text(reply)
            : message.getText(),
        ids.map(id -> requireNonNullElse(id, "")).toList(),
        null);
  }

  /** Returns messages as a window keeps them: within its limit, and with no needless reasoning. */
  static List<WindowMessage> encode(List<Message> messages) {
    return messages.stream()
        .map(Reasoning::tidy)
        .map(message -> encode(message).withinLimit(most -> encode(Oversize.shrink(message, most))))
        .filter(message -> !BlockExchange.includes(message))
        .toList();
  }

  private static WindowMessage encode(Message message) {
    ObjectNode root = JSON.createObjectNode();
    ObjectNode detail = root.putObject(FORMAT);
    PartsJson.write(Messages.parts(message), Messages.isFlat(message), detail);
    String reasoning = DeepSeekMessages.reasoningOf(message);
    if (reasoning != null) {
      detail.put("reasoning", reasoning);
    }
    // Sorted, so that a message saved again is seen to be unchanged.
    new TreeMap<>(message.getMetadata())
        .forEach(
            (key, value) -> {
              if (!key.equals(AbstractMessage.MESSAGE_TYPE)) {
                detail.withObjectProperty("metadata").set(key, TypedJson.write(value));
              }
            });
    WindowMessage outline = outline(message);
    return WindowMessage.of(
        outline.type(),
        outline.text(),
        outline.callIds(),
        detail.isEmpty() ? null : root.toString());
  }

  /** Rebuilds messages. Of those that another framework stored, only the text can be read. */
  static List<Message> decode(List<WindowMessage> messages) {
    List<Message> decoded = new ArrayList<>();
    for (WindowMessage message : messages) {
      String detail = message.detail();
      if (detail != null && detail.startsWith(PREFIX)) {
        decode(message, parse(detail)).ifPresent(decoded::add);
      } else if (message.callIds().isEmpty()
          && (detail == null || message.type() != WindowMessage.Type.TOOL)) {
        decode(message, MissingNode.getInstance()).ifPresent(decoded::add);
      }
    }
    return decoded;
  }

  /**
   * Returns nothing for a reply that is all reasoning, on a line that would make it a blank one.
   */
  private static Optional<Message> decode(WindowMessage message, JsonNode detail) {
    Map<String, Object> metadata = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry : detail.path("metadata").properties()) {
      metadata.put(entry.getKey(), TypedJson.read(entry.getValue()));
    }
    MessageType type = MessageType.valueOf(message.type().name());
    String text = requireNonNullElse(message.text(), "");
    boolean hasText =
        type == MessageType.ASSISTANT
            ? message.text() != null
            : type != MessageType.TOOL || !text.isEmpty();
    List<Part> parts = PartsJson.read(detail, hasText ? text : null);
    if (!NativeParts.EXIST && Reasoning.isAllThought(parts)) {
      return Optional.empty();
    }
    Message built = Messages.build(type, parts, metadata);
    return Optional.of(
        built instanceof AssistantMessage reply
            ? DeepSeekMessages.withReasoning(reply, detail.path("reasoning").textValue())
            : built);
  }

  private static JsonNode parse(String detail) {
    try {
      return JSON.readTree(detail).path(FORMAT);
    } catch (JsonProcessingException e) {
      // The parser's message would quote the user's text.
      throw EngramException.permanent(
          "A message in this window is damaged at character "
              + e.getLocation().getCharOffset()
              + ". Clear the window.",
          null);
    }
  }
}
