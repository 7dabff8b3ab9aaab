package dev.engram4j.internal.embed;

/** When the learned marks are sure enough that an "I" is not the writer in earnest. */
public final class Pretence {
  /** For how many episodes an announcement holds. It may be misread, so it does not hold long. */
  public static final int REACH = 8;

  /** It is high, since all that follows an announcement is lost as fact. */
  private static final float SURE = 0.7f;

  /** Real allergens stay below this. To lose one is far worse than to keep a joke. */
  private static final float SURE_FIGURE = 0.6f;

  /** Earnest openings stay below this. */
  private static final float SURE_FRAME = 0.6f;

  private Pretence() {}

  /** Returns whether the words before an "I" make that a character, somebody else or supposed. */
  public static boolean isFramedBy(Gist opening) {
    return opening.is(Mark.PRETENCE) >= SURE_FRAME;
  }

  /** Returns whether a phrase names no allergen and no place, as "allergic to Mondays" does. */
  public static boolean isFigure(Gist phrase) {
    return phrase.is(Mark.FIGURE) >= SURE_FIGURE;
  }

  /** Returns whether a text says that such messages will follow. */
  public static boolean isAnnouncedBy(Gist text) {
    return text.is(Mark.ANNOUNCES) >= SURE;
  }
}
