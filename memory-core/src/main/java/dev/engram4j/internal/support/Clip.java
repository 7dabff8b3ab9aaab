package dev.engram4j.internal.support;

/** Shortens text. No method cuts a surrogate pair in half. */
public final class Clip {
  private static final String ELLIPSIS = "…";

  private Clip() {}

  /** Returns up to so many characters from the start, with no sign of the cut. */
  public static String head(String text, int most) {
    return text.length() <= most ? text : text.substring(0, boundary(text, most));
  }

  /**
   * Keeps up to so many characters and says how many it left out. They come from both ends, since a
   * log or a stack trace often ends with what matters.
   */
  public static String ends(String text, int most) {
    if (text.length() <= most) {
      return text;
    }
    int headEnd = boundary(text, most - most / 4);
    int tailStart = text.length() - most / 4;
    tailStart += tailStart - boundary(text, tailStart);
    return text.substring(0, headEnd)
        + (" [... " + (tailStart - headEnd) + " characters left out ...] ")
        + text.substring(tailStart);
  }

  /**
   * Returns up to so many characters from an index, ending at a word, with an ellipsis at each cut.
   */
  public static String passage(String text, int start, int most) {
    if (start == 0 && text.length() <= most) {
      return text;
    }
    int end = Math.min(text.length(), start + most);
    if (end < text.length()) {
      int space = text.lastIndexOf(' ', end);
      end = boundary(text, space > end - most / 8 ? space : end);
    }
    return (start > 0 ? ELLIPSIS : "")
        + text.substring(start, end).strip()
        + (end < text.length() ? ELLIPSIS : "");
  }

  /** Returns an index, or the one before if it is inside a surrogate pair. */
  public static int boundary(String text, int index) {
    return index > 0 && index < text.length() && Character.isLowSurrogate(text.charAt(index))
        ? index - 1
        : index;
  }
}
