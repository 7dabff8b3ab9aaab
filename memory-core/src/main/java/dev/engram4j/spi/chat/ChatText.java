package dev.engram4j.spi.chat;

import dev.engram4j.internal.chat.Rewording;
import dev.engram4j.internal.memory.Capture;
import dev.engram4j.internal.recall.Block;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.support.Limits;

/** What every adapter does to the text of messages. No method cuts a surrogate pair in half. */
public final class ChatText {
  private ChatText() {}

  /** Returns as much of a text as an episode or a query can hold. */
  public static String head(String text) {
    return Limits.clip(text);
  }

  /** Like {@link #head(String)}, and no more than so many characters. */
  public static String head(String text, int most) {
    return Clip.head(text, Math.min(most, Limits.TEXT_CHARS));
  }

  /** Like {@link #head(String, int)} for a tool's result: keeps both ends, and marks the cut. */
  public static String ends(String text, int most) {
    return Clip.ends(text, Math.min(most, Limits.TEXT_CHARS));
  }

  /** Returns what stands in for a medium that a window cannot hold. */
  public static String mediumLeftOut() {
    return "[An attachment that was too large to keep]";
  }

  /**
   * Returns a reply without the reasoning that a model writes between tags before it, and without
   * any copy of the {@linkplain ChatTurn#block block}.
   */
  public static String withoutThoughts(String reply) {
    return Capture.answerIn(reply);
  }

  /**
   * Returns a user's words as the model got them: with the application's masks, and without what it
   * has put around them. Empty if it sent something else in their place.
   */
  public static String asSent(String written, String sent) {
    return Rewording.find(written, sent);
  }

  /** Returns a message without the {@linkplain ChatTurn#block block} that was put into it. */
  public static String withoutBlock(String message) {
    return Block.removeFrom(message);
  }

  /** Returns a tool's result without the {@linkplain ChatTurn#cureFor cure} that was appended. */
  public static String withoutCure(String result) {
    return Block.removeFromResult(result);
  }
}
