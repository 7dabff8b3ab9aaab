package dev.engram4j.internal.store.format;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.engram4j.internal.text.Secrets;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * Takes secrets out of a window's message. A detail is an adapter's JSON after a prefix, and may
 * hold more JSON as a string, such as a tool's arguments. All of it must stay JSON, so the values
 * are redacted one by one.
 */
public record WindowRedaction(UnaryOperator<String> redactor) {
  /** The fields by which an adapter rebuilds a message, or a provider checks it. */
  private static final Pattern STRUCTURE =
      Pattern.compile("id|type|name|toolName|enum|class|mimeType|.*[sS]ignature.*");

  /** A medium or a signature. No key is so long. */
  private static final Pattern BINARY = Pattern.compile("[\\w+/=-]{512,}+");

  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  /** Returns the message without its secrets; an equal one if it has none. */
  public WindowMessage of(WindowMessage message) {
    String text = message.text();
    String detail = message.detail();
    return WindowMessage.of(
        message.type(),
        text == null ? null : value("", text),
        message.callIds(),
        detail == null ? null : detail(detail));
  }

  private String detail(String detail) {
    int start = Math.max(0, detail.indexOf('{'));
    return json(detail.substring(start), true)
        .map(redacted -> detail.substring(0, start) + redacted)
        .orElseGet(() -> redactor.apply(detail));
  }

  private String value(String key, String text) {
    return text.isBlank() || BINARY.matcher(text).matches()
        ? text
        : json(text, false)
            .orElseGet(
                () ->
                    key.isEmpty()
                        ? redactor.apply(text)
                        : Secrets.redactValue(key, text, redactor));
  }

  /** Returns nothing unless the text is an object or an array. */
  private Optional<String> json(String text, boolean isAdapters) {
    if (!text.stripLeading().startsWith("{") && !text.stripLeading().startsWith("[")) {
      return Optional.empty();
    }
    try {
      JsonNode tree = JSON.readTree(text);
      JsonNode redacted = tree("", tree, isAdapters);
      return Optional.of(redacted.equals(tree) ? text : redacted.toString());
    } catch (JsonProcessingException notJson) {
      return Optional.empty();
    }
  }

  private JsonNode tree(String key, JsonNode node, boolean isAdapters) {
    if (node.isObject()) {
      ObjectNode copy = JSON.createObjectNode();
      node.properties()
          .forEach(
              field ->
                  copy.set(field.getKey(), tree(field.getKey(), field.getValue(), isAdapters)));
      return copy;
    }
    if (node.isArray()) {
      ArrayNode copy = JSON.createArrayNode();
      node.forEach(item -> copy.add(tree(key, item, isAdapters)));
      return copy;
    }
    boolean isContent =
        isAdapters
            ? node.isTextual() && !STRUCTURE.matcher(key).matches()
            : node.isTextual() || node.isNumber();
    String redacted = isContent ? value(key, node.asText()) : node.asText();
    return redacted.equals(node.asText()) ? node : TextNode.valueOf(redacted);
  }
}
