package dev.engram4j.spi.chat;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.support.Limits;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A framework's message, in the terms that all frameworks share. Immutable, and equal by value. */
public final class WindowMessage {
  /** Who sent a message. */
  public enum Type {
    SYSTEM,
    USER,
    ASSISTANT,
    TOOL
  }

  private final Type type;
  private final @Nullable String text;
  private final List<String> callIds;
  private final @Nullable String detail;

  private WindowMessage(
      Type type, @Nullable String text, List<String> callIds, @Nullable String detail) {
    this.type = requireNonNull(type, "type");
    this.text = text;
    this.callIds = List.copyOf(callIds);
    this.detail = detail;
  }

  /** Returns a message of plain text. */
  public static WindowMessage of(Type type, String text) {
    return new WindowMessage(type, text, List.of(), null);
  }

  /** Returns a message with {@link #callIds} or a {@link #detail}. */
  public static WindowMessage of(
      Type type, @Nullable String text, List<String> callIds, @Nullable String detail) {
    return new WindowMessage(type, text, callIds, detail);
  }

  /** Returns who sent it. */
  public Type type() {
    return type;
  }

  /** Returns its words, or null if it has none. */
  public @Nullable String text() {
    return text;
  }

  /** Returns the ids of the tool calls that an assistant's message makes, or a tool's answers. */
  public List<String> callIds() {
    return callIds;
  }

  /**
   * Returns whatever else the adapter needs to rebuild the message, in its own encoding and after a
   * prefix by which it knows its own. It need not repeat the text. Null for plain text, which is
   * then stored only once, as its episode.
   */
  public @Nullable String detail() {
    return detail;
  }

  /** Returns the number of characters in the text and the detail. */
  public long length() {
    return (text == null ? 0L : text.length()) + (detail == null ? 0 : detail.length());
  }

  /**
   * Returns this message, or a smaller one if its {@link #length} is above the 16,000,000 that a
   * window holds. The bound on its parts is halved until it fits, so the largest parts go first.
   *
   * @param shrunk returns the message with no part above so many characters
   */
  public WindowMessage withinLimit(IntFunction<WindowMessage> shrunk) {
    WindowMessage fitted = this;
    for (int most = Limits.WINDOW_MESSAGE_CHARS;
        most > 0 && fitted.length() > Limits.WINDOW_MESSAGE_CHARS;
        most /= 2) {
      fitted = shrunk.apply(most);
    }
    return fitted;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof WindowMessage that
        && type == that.type
        && Objects.equals(text, that.text)
        && callIds.equals(that.callIds)
        && Objects.equals(detail, that.detail);
  }

  @Override
  public int hashCode() {
    return Objects.hash(type, text, callIds, detail);
  }

  @Override
  public String toString() {
    return "WindowMessage[type=%s, text=%s, callIds=%s, detail=%s]"
        .formatted(type, text, callIds, detail);
  }
}
