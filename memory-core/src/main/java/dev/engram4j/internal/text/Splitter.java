package dev.engram4j.internal.text;

import java.util.ArrayList;
import java.util.List;

/** Decides where sentences end. It takes time linear in the length of the text. */
final class Splitter {
  /** These end a sentence if white space follows, perhaps after a closing mark. */
  private static final String ENDS = ".!?…؟।";

  private static final String CLOSERS = "\"'”’)»";

  /** These end a sentence whatever follows. */
  private static final String BREAKS = "。！？\n\r\u2028\u2029";

  private static final int LONGEST_ABBREVIATION = 8;

  private Splitter() {}

  /** Returns the sentences, without the white space between them. */
  static List<Range> sentences(String text) {
    return split(text, ENDS);
  }

  /** Like {@link #sentences}, but also splits after a colon, where pasted text often starts. */
  static List<Range> stretches(String text) {
    return split(text, ENDS + ":");
  }

  private static List<Range> split(String text, String ends) {
    List<Range> sentences = new ArrayList<>();
    int start = afterSpace(text, 0, text.length());
    while (start < text.length()) {
      int end = end(text, start, ends);
      sentences.add(stripped(text, start, end));
      start = afterSpace(text, end, text.length());
    }
    return sentences;
  }

  private static int end(String text, int start, String ends) {
    for (int at = start; at < text.length() - 1; at++) {
      char c = text.charAt(at);
      if (c == ' ' || (c >= 'a' && c <= 'z')) {
        continue; // Most characters are these, and every message is split when an owner is loaded.
      }
      if (BREAKS.indexOf(c) >= 0) {
        return at + 1;
      }
      if (ends.indexOf(c) >= 0) {
        int end = CLOSERS.indexOf(text.charAt(at + 1)) >= 0 ? at + 2 : at + 1;
        if (mayStartSentence(text, end) && !(c == '.' && goesOn(text, start, at))) {
          return end;
        }
      }
    }
    return text.length();
  }

  /** A hasty writer leaves out the space, as in "Thanks.I live in Rome". */
  private static boolean mayStartSentence(String text, int at) {
    return at == text.length()
        || Character.isWhitespace(text.charAt(at))
        || text.startsWith("I ", at)
        || text.startsWith("I'", at);
  }

  /** Returns whether a full stop belongs to an abbreviation, or to the number of a list's item. */
  private static boolean goesOn(String text, int start, int dot) {
    int word = dot;
    while (word > Math.max(start, dot - LONGEST_ABBREVIATION)
        && (Character.isLetterOrDigit(text.charAt(word - 1)) || text.charAt(word - 1) == '.')) {
      word--;
    }
    if (Cue.ABBREVIATION.is(text.substring(word, dot))) {
      int next = afterSpace(text, dot + 1, text.length());
      return !Cue.SENTENCE_OPENING.matcher(text).region(next, text.length()).lookingAt();
    }
    return dot - start <= 2
        && (start == 0 || text.charAt(start - 1) == '\n')
        && Cue.LIST_ITEM.matcher(text).region(start, text.length()).lookingAt();
  }

  static long lineBreaksAfter(String text, Range sentence) {
    String gap = text.substring(sentence.end(), afterSpace(text, sentence.end(), text.length()));
    return gap.chars().filter(c -> c == '\n').count();
  }

  /** Returns the index of the first character from an index on that is no white space. */
  static int afterSpace(String text, int from, int limit) {
    int at = from;
    while (at < limit && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
    return at;
  }

  static Range stripped(String text, int start, int end) {
    int first = afterSpace(text, start, end);
    return new Range(first, first + text.substring(first, end).stripTrailing().length());
  }
}
