package dev.engram4j.internal.chat;

import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message of the window that the model is sent, which may not be stored yet.
 *
 * @param turnId the turn of its episodes, if it has any
 */
record SentMessage(@Nullable String turnId, WindowMessage message) {

  static List<SentMessage> allOf(Map<Slot, WindowMessage> window) {
    return window.entrySet().stream()
        .map(held -> new SentMessage(held.getKey().turnId(), held.getValue()))
        .toList();
  }
}
