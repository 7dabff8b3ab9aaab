package dev.engram4j.internal.facts.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Splits a message into sentences of words, with contractions spelt out. */
final class Sentences {
  private static final String ENDS = ".!?\n";
  private static final String OPENING_QUOTES = "\"“«`'‘";
  private static final String CLOSING_QUOTES = "\"”»`'’";
  private static final String INSIDE_WORDS = "'’.-_@/+:";
  private static final Set<String> ABBREVIATIONS =
      Set.of("dr", "mr", "mrs", "ms", "st", "mt", "prof", "vs", "e.g", "i.e", "u.s", "d.c");
  private static final Map<String, String> SUFFIXES =
      Map.of("'m", "am", "'ve", "have", "'re", "are", "'ll", "will", "'d", "would", "n't", "not");
  private static final Map<String, List<String>> IRREGULAR =
      Map.of(
          "im", List.of("I", "am"),
          "ive", List.of("I", "have"),
          "dont", List.of("do", "not"),
          "cant", List.of("can", "not"),
          "can't", List.of("can", "not"),
          "cannot", List.of("can", "not"),
          "won't", List.of("will", "not"),
          "ain't", List.of("am", "not"));

  /** After these words, "'s" is "is" and no possessive. */
  private static final Set<String> BEFORE_IS =
      Set.of("it", "that", "who", "he", "she", "there", "name", "email", "address", "number");

  private Sentences() {}

  /** Returns the sentences, each with the mark that ends it if it has one. */
  static List<List<Token>> in(String text) {
    List<List<Token>> sentences = new ArrayList<>();
    List<Token> words = new ArrayList<>();
    int at = 0;
    while (at < text.length()) {
      char c = text.charAt(at);
      int end = at + 1;
      if (c == '>' && words.isEmpty()) {
        int lineEnd = text.indexOf('\n', at);
        end = lineEnd < 0 ? text.length() : lineEnd + 1;
      } else if (opensQuotation(text, at)) {
        end = quotationEnd(text, at);
        words.add(Token.of(text.substring(at, end)));
      } else if (startsWord(text, at)) {
        end = wordEnd(text, at);
        addWord(text.substring(at, end), words);
      } else if (ENDS.indexOf(c) >= 0) {
        if (!words.isEmpty()) {
          words.add(Token.of(text.startsWith("?", end) ? "?" : String.valueOf(c)));
          sentences.add(words);
          words = new ArrayList<>();
        }
      } else if (!Character.isWhitespace(c) && !Character.isSpaceChar(c) && c != '\u200b') {
        words.add(Token.of(String.valueOf(c)));
      }
      at = end;
    }
    if (!words.isEmpty()) {
      sentences.add(words);
    }
    return sentences;
  }

  private static boolean opensQuotation(String text, int at) {
    return OPENING_QUOTES.indexOf(text.charAt(at)) >= 0 && !isAlphanumeric(text, at - 1);
  }

  /** A quotation that is never closed runs to the end, since none of it is the user's own. */
  private static int quotationEnd(String text, int from) {
    char closing = CLOSING_QUOTES.charAt(OPENING_QUOTES.indexOf(text.charAt(from)));
    int at = text.indexOf(closing, from + 1);
    while (at >= 0 && isAlphanumeric(text, at + 1)) {
      at = text.indexOf(closing, at + 1);
    }
    return at < 0 ? text.length() : at + 1;
  }

  private static boolean startsWord(String text, int at) {
    return isAlphanumeric(text, at)
        || (isSign(text, at)
            && isAlphanumeric(text, at + 1)
            && (at == 0 || text.charAt(at - 1) == ' '));
  }

  /** Returns whether a mark is part of the word that it precedes, as in "-18", "¥500", ".NET". */
  private static boolean isSign(String text, int at) {
    char c = text.charAt(at);
    return "+@#.".indexOf(c) >= 0
        || Character.getType(c) == Character.CURRENCY_SYMBOL
        || ("-−".indexOf(c) >= 0
            && at + 1 < text.length()
            && Character.isDigit(text.charAt(at + 1)));
  }

  private static int wordEnd(String text, int from) {
    int at = from + 1;
    while (at < text.length() && continuesWord(text, at)) {
      at++;
    }
    boolean abbreviated =
        text.startsWith(".", at)
            && ABBREVIATIONS.contains(Token.of(text.substring(from, at)).form());
    boolean minusGrade =
        at < text.length()
            && "-−".indexOf(text.charAt(at)) >= 0
            && text.substring(from, at).matches("[A-FO]|AB");
    return abbreviated || minusGrade ? at + 1 : at;
  }

  private static boolean continuesWord(String text, int at) {
    char c = text.charAt(at);
    if (c == ',') {
      return Character.isDigit(text.charAt(at - 1))
          && at + 1 < text.length()
          && Character.isDigit(text.charAt(at + 1));
    }
    if (text.startsWith(".I ", at) || text.startsWith(".I'", at)) {
      return false;
    }
    boolean pluralPossessive = "'’".indexOf(c) >= 0 && text.charAt(at - 1) == 's';
    return isAlphanumeric(text, at)
        || pluralPossessive
        || "+#%".indexOf(c) >= 0
        || Character.getType(c) == Character.CURRENCY_SYMBOL
        || (INSIDE_WORDS.indexOf(c) >= 0
            && (isAlphanumeric(text, at + 1) || text.startsWith("/", at + 1)));
  }

  private static boolean isAlphanumeric(String text, int at) {
    return at >= 0
        && at < text.length()
        && (Character.isLetterOrDigit(text.charAt(at))
            || Character.getType(text.charAt(at)) == Character.NON_SPACING_MARK);
  }

  private static void addWord(String text, List<Token> words) {
    Token word = Token.of(text);
    if (IRREGULAR.containsKey(word.form())) {
      IRREGULAR.get(word.form()).forEach(part -> words.add(Token.of(part)));
      return;
    }
    int apostrophe = word.form().lastIndexOf('\'');
    int suffix = word.form().endsWith("n't") ? apostrophe - 1 : apostrophe;
    String full = suffix > 0 ? SUFFIXES.get(word.form().substring(suffix)) : null;
    if (suffix > 0
        && word.form().endsWith("'s")
        && BEFORE_IS.contains(word.form().substring(0, suffix))) {
      full = "is";
    }
    if (full == null) {
      words.add(word);
    } else {
      words.add(Token.of(word.form().substring(0, suffix)));
      words.add(Token.of(full));
    }
  }
}
