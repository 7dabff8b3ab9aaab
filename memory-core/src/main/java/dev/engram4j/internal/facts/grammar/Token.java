package dev.engram4j.internal.facts.grammar;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * A word, a mark of punctuation or a whole quotation.
 *
 * @param text as it is to be shown
 * @param form as the grammar spells it, in lower case
 */
record Token(String text, String form) {
  /** Ends a sentence that was not read to its end. */
  static final Token CUT = of("\0");

  /** Returns the words of a phrase that has no marks. */
  static List<Token> listOf(String phrase) {
    return Arrays.stream(phrase.split(" ", -1)).map(Token::of).toList();
  }

  static Token of(String text) {
    return new Token(text, text.toLowerCase(Locale.ROOT).replace('’', '\''));
  }

  /** Returns the words as running text. */
  static String join(List<Token> words) {
    return words.stream()
        .map(Token::text)
        .collect(Collectors.joining(" "))
        .replace(" ,", ",")
        .replace("( ", "(")
        .replace(" )", ")");
  }

  /** Returns the form of the word at an index, or the empty string past either end. */
  static String formAt(List<Token> words, int index) {
    return index >= 0 && index < words.size() ? words.get(index).form : "";
  }

  boolean is(String other) {
    return form.equals(other);
  }

  boolean isCapitalised() {
    return Character.isUpperCase(text.charAt(0)) && !is("i");
  }

  /** Tells a name or a quoted title from a common word, an acronym and a piece of code. */
  boolean isTitle() {
    return text.matches("\\p{Lu}\\p{Ll}.*|[\"“‘']\\p{Lu}.*");
  }

  boolean isMark() {
    return text.length() == 1 && !Character.isLetterOrDigit(text.charAt(0)) && !is("&");
  }
}
