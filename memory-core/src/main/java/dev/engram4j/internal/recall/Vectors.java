package dev.engram4j.internal.recall;

import dev.engram4j.Role;
import dev.engram4j.spi.Embedding;
import org.jspecify.annotations.Nullable;

/** An embedding in the compact, immutable form that is stored and searched; not built yet. */
public final class Vectors {
  // Embedding costs time in proportion to length. What users say is most of what is asked for
  // later; answers and tool results are most of the text, and say early what they are about.
  private static final int USER_CHARS = 24_000;
  private static final int OTHER_CHARS = 1_000;

  private Vectors() {}

  /** Returns the leading part of a memory's or, as {@link Role#USER}, a query's text to embed. */
  public static String partToEmbed(Role role, String text) {
    int most = role == Role.USER ? USER_CHARS : OTHER_CHARS;
    if (text.length() <= most) {
      return text;
    }
    return text.substring(0, Character.isLowSurrogate(text.charAt(most)) ? most - 1 : most);
  }

  /** Compacts the embedding of a text. */
  public static Vectors of(String text, Embedding embedding) {
    throw new UnsupportedOperationException("not built yet");
  }

  /** Reads the stored form. */
  public static Vectors fromBytes(byte[] bytes) {
    throw new UnsupportedOperationException("not built yet");
  }

  /** Returns the stored form, which is never empty. */
  public byte[] toBytes() {
    throw new UnsupportedOperationException("not built yet");
  }

  /** Returns one unit vector for the whole text, or null if the model saw nothing in it. */
  public float @Nullable [] overall() {
    throw new UnsupportedOperationException("not built yet");
  }
}
