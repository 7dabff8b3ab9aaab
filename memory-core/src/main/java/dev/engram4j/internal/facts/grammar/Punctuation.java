package dev.engram4j.internal.facts.grammar;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Tells the marks that stand within a clause from those that end one. */
final class Punctuation {
  private static final WordList OPENER = Lexicon.list("opener");
  private static final WordList FUNCTION = Lexicon.list("function");
  private static final int LONGEST_ITEM = 4;

  private Punctuation() {}

  /** Reads "my stack: Go" as "my stack is Go", and "my son, Tom, is" as "my son Tom is". */
  static List<Token> plain(List<Token> sentence) {
    List<Token> words = new ArrayList<>(sentence);
    for (int at = 1; at < words.size() - 1; at++) {
      if (words.get(at).is(":") && Lexicon.list("copula").isAt(words, at - 1)) {
        words.remove(at);
      } else if (words.get(at).is(":") && isMy("label", words, at)) {
        words.set(at, Token.of("is"));
      } else if (words.get(at).is(",")
          && isMy("relative", words, at)
          && words.get(at + 1).isCapitalised()
          && Token.formAt(words, at + 2).equals(",")) {
        words.remove(at + 2);
        words.remove(at);
      }
    }
    return words;
  }

  static boolean isWithinClause(List<Token> sentence, int mark) {
    return continuesList(sentence, mark)
        || inPhoneNumber(sentence, mark)
        || inAddress(sentence, mark);
  }

  /** Returns whether "my" and an entry of a list come just before an index. */
  private static boolean isMy(String list, List<Token> words, int end) {
    return IntStream.range(Math.max(0, end - 3), end - 1)
        .filter(my -> Lexicon.list("my").isAt(words, my))
        .anyMatch(my -> Lexicon.list(list).lengthAt(words, my + 1) == end - my - 1);
  }

  private static boolean inAddress(List<Token> sentence, int at) {
    return sentence.get(at).is(",")
        && Lexicon.list("address-lead").isAt(sentence, 0)
        && at + 1 < sentence.size()
        && !FUNCTION.isAt(sentence, at + 1);
  }

  private static boolean inPhoneNumber(List<Token> sentence, int at) {
    int area = sentence.get(at).is("(") ? at + 1 : at - 1;
    return Token.formAt(sentence, area - 1).equals("(")
        && Token.formAt(sentence, area + 1).equals(")")
        && Token.formAt(sentence, area).chars().allMatch(Character::isDigit);
  }

  /** Returns whether this is a comma in "a, b and c". */
  private static boolean continuesList(List<Token> sentence, int comma) {
    if (!sentence.get(comma).is(",") || OPENER.ends(sentence.subList(0, comma))) {
      return false;
    }
    if (Lexicon.list("length").isAt(sentence, comma - 1)) {
      return Lexicon.list("length").isAt(sentence, comma + 1);
    }
    int length = 0;
    for (int at = comma + 1; at < sentence.size() && length <= LONGEST_ITEM; at++) {
      Token word = sentence.get(at);
      if (word.is("and") || word.is("or")) {
        return !Clauses.startsClause(sentence, at)
            && (at > comma + 1 || followsItem(sentence, comma));
      }
      if (at == sentence.size() - 1
          && length + (word.isMark() ? 0 : 1) > 0
          && !FUNCTION.isAt(sentence, at)) {
        // A list needs no "and" if it has three items.
        return followsItem(sentence, comma)
            || sentence.subList(comma + 1, at).contains(Token.of(","));
      }
      if (word.is(",")) {
        length = 0;
      } else if (word.isMark() || (FUNCTION.isAt(sentence, at) && !word.is("a"))) {
        return false;
      } else {
        length++;
      }
    }
    return false;
  }

  private static boolean followsItem(List<Token> sentence, int comma) {
    return sentence.subList(Math.max(0, comma - LONGEST_ITEM - 1), comma).stream()
        .anyMatch(word -> word.is(","));
  }
}
