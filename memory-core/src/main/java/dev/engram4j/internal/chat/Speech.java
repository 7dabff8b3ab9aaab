package dev.engram4j.internal.chat;

import java.util.regex.Pattern;

/** Tells by its shape what a person would say from what passes between programs. */
final class Speech {
  private static final int REMARK_CHARS = 500;
  private static final Pattern ONE_WORD = Pattern.compile("\\s*\"?[\\p{L}\\p{N}_-]++\"?\\s*");
  private static final Pattern CONSTANT = Pattern.compile("\\s*\"?[A-Z][A-Z_]{2,}+\"?\\s*");

  private Speech() {}

  /** Returns whether a text is short and on one line, as a document to extract from is not. */
  static boolean isRemark(String text) {
    return text.length() <= REMARK_CHARS && text.strip().lines().count() <= 1;
  }

  static boolean isOneWord(String reply) {
    return ONE_WORD.matcher(reply).matches();
  }

  /** Returns whether a reply is written as an enum's constant is. */
  static boolean isConstant(String reply) {
    return CONSTANT.matcher(reply).matches();
  }
}
