package dev.engram4j.spi.chat;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.internal.support.Limits;
import org.jspecify.annotations.Nullable;

/**
 * How large a window may grow: 20 messages and 24,000 tokens by default. If only one of the two is
 * set, the other's default drops no message that this one promises to keep. Immutable.
 */
public final class WindowLimit {
  private static final int DEFAULT_MESSAGES = 20;
  private static final int DEFAULT_TOKENS = 24_000;

  /** Fewer would leave no room for a tool's result. */
  private static final int FEWEST_TOKENS = 1_000;

  private final @Nullable Integer messages;
  private final @Nullable Integer tokens;
  private final boolean keepsMessages;

  private WindowLimit(@Nullable Integer messages, @Nullable Integer tokens, boolean keepsMessages) {
    this.messages = messages;
    this.tokens = tokens;
    this.keepsMessages = keepsMessages;
  }

  /** Returns the limit of an application that has set none. */
  public static WindowLimit defaults() {
    return new WindowLimit(null, null, false);
  }

  /** Returns the limit for a window that the application bounds itself. */
  public static WindowLimit none() {
    return new WindowLimit(Integer.MAX_VALUE, Integer.MAX_VALUE, true);
  }

  /** Returns the most messages, not counting the system message. */
  public int messages() {
    return requireNonNullElse(messages, tokens == null ? DEFAULT_MESSAGES : Integer.MAX_VALUE);
  }

  /**
   * Returns this limit with a number of messages.
   *
   * @throws IllegalArgumentException if it is negative
   */
  public WindowLimit messages(int most) {
    return new WindowLimit(Limits.count("window size", most), tokens, keepsMessages);
  }

  /** Returns the most tokens of a request's messages. */
  public int tokens() {
    return requireNonNullElse(tokens, DEFAULT_TOKENS);
  }

  /**
   * Returns this limit with a number of tokens.
   *
   * @throws IllegalArgumentException if it is less than 1,000
   */
  public WindowLimit tokens(int most) {
    if (most < FEWEST_TOKENS) {
      throw new IllegalArgumentException(
          "The window must hold at least " + FEWEST_TOKENS + " tokens, not " + most + ".");
    }
    return new WindowLimit(messages, most, keepsMessages);
  }

  /** Returns whether only tool results shrink to fit the tokens, and no message is dropped. */
  public boolean keepsMessages() {
    return keepsMessages || (messages != null && tokens == null);
  }

  /** Returns this limit for a request whose messages are not the memory's to drop. */
  public WindowLimit keepingMessages() {
    return new WindowLimit(messages, tokens, true);
  }

  @Override
  public String toString() {
    return "WindowLimit[messages=" + messages() + ", tokens=" + tokens() + "]";
  }
}
