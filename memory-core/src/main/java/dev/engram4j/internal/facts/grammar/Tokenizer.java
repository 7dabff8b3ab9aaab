package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns the writer's own words into the grammar's tokens, with contractions spelt out. */
final class Tokenizer {

  private static final Pattern CLOSING_MARKS = Pattern.compile("[.!?…]++");
  private static final String OPENING_QUOTES = "\"“«`'‘";
  private static final String CLOSING_QUOTES = "\"”»`'’";
  private static final String INSIDE_WORDS = "'’.-_@/+:";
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

  private Tokenizer() {}

  /**
   * Returns the sentences up to an index of a message. Each ends in "." or "?", or in {@link
   * Token#CUT} if the index lies within it. A quotation is one token, however many sentences it
   * has.
   */
  static List<List<Token>> sentences(ParsedMessage message, int limit) {
    String text = message.ownWords();
    List<List<Token>> sentences = new ArrayList<>();
    List<Token> words = new ArrayList<>();
    int at = 0;
    for (Sentence sentence : message.sentences()) {
      int end = sentence.range().end();
      while (at < Math.min(end, limit)) {
        at = read(text, at, end, words);
      }
      if (at <= end && !words.isEmpty()) {
        words.add(at < end ? Token.CUT : Token.of(sentence.asks() ? "?" : "."));
        sentences.add(words);
        words = new ArrayList<>();
      }
    }
    return sentences;
  }

  /** Adds the token that starts at an index, if one does, and returns the index after it. */
  private static int read(String text, int at, int sentenceEnd, List<Token> words) {
    char c = text.charAt(at);
    int end = at + 1;
    if (opensQuotation(text, at)) {
      end = quotationEnd(text, at);
      words.add(Token.of(text.substring(at, end)));
    } else if (startsWord(text, at)) {
      end = wordEnd(text, at, sentenceEnd);
      addWord(text.substring(at, end), words);
    } else if (CLOSING_MARKS.matcher(text).region(at, sentenceEnd).matches()) {
      end = sentenceEnd;
    } else if (!Character.isWhitespace(c) && !Character.isSpaceChar(c) && c != '\u200b') {
      words.add(Token.of(String.valueOf(c)));
    }
    return end;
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
    return at < 0 ? text.stripTrailing().length() : at + 1;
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

  private static int wordEnd(String text, int from, int sentenceEnd) {
    int at = from + 1;
    while (at < sentenceEnd && continuesWord(text, at, sentenceEnd)) {
      at++;
    }
    // A full stop that does not end the sentence is that of an abbreviation.
    boolean abbreviated =
        at + 1 < sentenceEnd
            && text.startsWith(". ", at)
            && Character.isLetter(text.charAt(at - 1));
    boolean minusGrade =
        at < text.length()
            && "-−".indexOf(text.charAt(at)) >= 0
            && text.substring(from, at).matches("[A-FO]|AB");
    return abbreviated || minusGrade ? at + 1 : at;
  }

  private static boolean continuesWord(String text, int at, int sentenceEnd) {
    char c = text.charAt(at);
    if (c == ',') {
      return Character.isDigit(text.charAt(at - 1))
          && at + 1 < text.length()
          && Character.isDigit(text.charAt(at + 1));
    }

    boolean pluralPossessive = "'’".indexOf(c) >= 0 && text.charAt(at - 1) == 's';
    return isAlphanumeric(text, at)
        || pluralPossessive
        || "+#%".indexOf(c) >= 0
        || Character.getType(c) == Character.CURRENCY_SYMBOL
        || (INSIDE_WORDS.indexOf(c) >= 0
            && at + 1 < sentenceEnd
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
