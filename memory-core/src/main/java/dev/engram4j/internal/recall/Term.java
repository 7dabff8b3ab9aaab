package dev.engram4j.internal.recall;

import dev.engram4j.internal.recall.text.Word;

/**
 * A word to search for.
 *
 * @param weight how much it counts
 * @param isSubject whether it says what the question is about, and so can be evidence
 * @param tokens the token vectors of the text that it comes from
 */
record Term(Word word, float weight, boolean isSubject, TokenSigns tokens) {
  /** Beyond this many, the tokens of a word are those of a hash or an address. */
  private static final int MOST_TOKENS = 4;

  Term times(double factor) {
    return new Term(word, (float) (weight * factor), isSubject, tokens);
  }

  int firstToken() {
    return tokens.firstFrom(word.start());
  }

  int endToken() {
    return Math.min(tokens.firstFrom(word.end()), firstToken() + MOST_TOKENS);
  }
}
