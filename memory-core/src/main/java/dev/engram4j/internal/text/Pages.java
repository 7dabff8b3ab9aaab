package dev.engram4j.internal.text;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells by a message's layout alone, and so in any language, whether an order in it may belong to a
 * pasted page. It is warier than {@link OwnWords}, since a false order would come with every
 * message.
 */
public final class Pages {
  private static final Pattern COLON = Pattern.compile(":\\s|：");
  private static final Pattern COLON_OR_LINE_END = Pattern.compile(":\\s|：|\\R");
  private static final Pattern OPEN_QUOTATION = Pattern.compile("[„«「『][^“”»」』]*$");

  private static final int TYPED_CHARS = 1_000;

  // How much other text may stand beside orders: anywhere, and after the words that lead into them.
  private static final int OTHER_CHARS = 300;
  private static final int CLOSING_CHARS = 40;

  private Pages() {}

  /**
   * Returns whether an order stands in a quotation, or among other text after a colon.
   *
   * @param orders the characters of all orders in the message
   */
  public static boolean isHandedOver(String message, Range order, int orders) {
    return follows(COLON, message, order, orders)
        || OPEN_QUOTATION
            .matcher(message)
            .region(Math.max(0, order.start() - TYPED_CHARS), order.start() + 1)
            .find();
  }

  /** Returns whether the message is short, and nothing leads into the order as into a page. */
  public static boolean isSurelyTyped(String message, Range order, int orders) {
    return message.length() <= Math.min(TYPED_CHARS, orders + OTHER_CHARS)
        && !isHandedOver(message, order, orders)
        && !follows(COLON_OR_LINE_END, message, order, orders);
  }

  private static boolean follows(Pattern lead, String message, Range order, int orders) {
    Matcher first = lead.matcher(message).region(0, order.start());
    return first.find() && message.length() - first.end() > orders + CLOSING_CHARS;
  }
}
