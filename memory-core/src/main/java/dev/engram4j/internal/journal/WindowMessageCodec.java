package dev.engram4j.internal.journal;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EngramException;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.Json;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.Optional;

/** Encodes a window's message as the content of a blob. */
final class WindowMessageCodec {
  private WindowMessageCodec() {}

  static byte[] write(WindowMessage message) {
    ObjectNode node = Json.object().put("from", message.type().name());
    Json.putIfPresent(node, "text", message.text());
    message.callIds().forEach(node.putArray("calls")::add);
    Json.putIfPresent(node, "detail", message.detail());
    return Json.write(node);
  }

  /** Returns the message, unless it is damaged. */
  static Optional<WindowMessage> read(byte[] content) {
    try {
      JsonNode node = Json.read(content);
      return Optional.of(
          WindowMessage.of(
              Json.constant(node, "from", WindowMessage.Type.class),
              Json.optionalText(node, "text"),
              Json.list(node.path("calls"), JsonNode::asText),
              Json.optionalText(node, "detail")));
    } catch (DamageException | EngramException e) {
      return Optional.empty();
    }
  }
}
