package dev.engram4j.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells by a message's layout alone, and so in any language, whether some claims in it may belong
 * to a pasted page. It is warier than {@link OwnWords}, and is for what would come with every
 * message: an order or a name.
 */
public final class Pages {
  private static final Pattern COLON = Pattern.compile(":\\s|：");
  private static final Pattern COLON_OR_LINE_END = Pattern.compile(":\\s|：|\\R");

  /** An opening quotation mark or tag that is not closed yet. */
  private static final Pattern OPEN =
      Pattern.compile("[„«「『][^“”»」』]*$|(?<!\\S)[\"“][^\"“”]*$|<\\w+>[^<]*$");

  private static final int TYPED_CHARS = 1_000;

  // How much other text may stand beside the claims: anywhere, and after the words that lead in.
  private static final int OTHER_CHARS = 300;
  private static final int CLOSING_CHARS = 40;

  /** How much may stand between those words and the claims, such as bullets or "please". */
  private static final int OPENING_CHARS = 12;

  private Pages() {}

  /**
   * Returns whether a claim stands in a quotation, or among other text after a colon.
   *
   * @param claims the characters of all such claims in the message
   */
  public static boolean isHandedOver(String message, Range claim, int claims) {
    Matcher open = OPEN.matcher(message).useTransparentBounds(true);
    return follows(COLON, message, claim, claims)
        || open.region(Math.max(0, claim.start() - TYPED_CHARS), claim.start() + 1).find();
  }

  /** Returns whether the message is short, and nothing leads into the claim as into a page. */
  public static boolean isSurelyTyped(String message, Range claim, int claims) {
    return message.length() <= Math.min(TYPED_CHARS, claims + OTHER_CHARS)
        && !isHandedOver(message, claim, claims)
        && !follows(COLON_OR_LINE_END, message, claim, claims);
  }

  private static boolean follows(Pattern lead, String message, Range claim, int claims) {
    Matcher first = lead.matcher(message).region(0, claim.start());
    return first.find()
        && (claim.end() - first.end() > claims + OPENING_CHARS
            || message.length() - first.end() > claims + CLOSING_CHARS);
  }
}
