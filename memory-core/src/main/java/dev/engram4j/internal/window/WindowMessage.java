package dev.engram4j.internal.window;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A framework's message, in the terms that all frameworks share.
 *
 * @param callIds the ids of the tool calls that an assistant's message makes, or a tool's answers
 * @param detail whatever else the adapter needs to rebuild the message, in its own encoding. Leave
 *     it null for plain text, which then costs no blob. It need not repeat the text.
 */
public record WindowMessage(
    Type type, @Nullable String text, List<String> callIds, @Nullable String detail) {

  /** Who sent a message. */
  public enum Type {
    SYSTEM,
    USER,
    ASSISTANT,
    TOOL
  }

  public WindowMessage {
    callIds = List.copyOf(callIds);
  }

  /** Returns the number of characters in the text and the detail. */
  public long length() {
    return (text == null ? 0L : text.length()) + (detail == null ? 0 : detail.length());
  }

  /** Returns a message of plain text. */
  public static WindowMessage of(Type type, String text) {
    return new WindowMessage(type, text, List.of(), null);
  }
}
