package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.TokenSigns;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;

/**
 * A word to search for.
 *
 * @param text the word as it was written
 * @param weight how much it counts
 * @param isSubject whether it says what the query is about, and so can be evidence
 * @param tokens the token vectors of the text that it comes from
 * @param firstToken the first of them that belongs to the word
 * @param endToken the one after the last
 */
record Term(
    String text,
    Word word,
    float weight,
    boolean isSubject,
    TokenSigns tokens,
    int firstToken,
    int endToken) {
  /** Only this many of a word's tokens are matched: a word with more is a hash or an address. */
  private static final int MOST_TOKENS = 4;

  static Term of(String source, Word word, float weight, boolean isSubject, TokenSigns tokens) {
    int first = tokens.firstFrom(word.start());
    int end = Math.min(tokens.firstFrom(word.end()), first + MOST_TOKENS);
    // To an English model, most words of other scripts are the same unknown token.
    return new Term(
        source.substring(word.start(), word.end()),
        word,
        weight,
        isSubject,
        tokens,
        first,
        word.is(Trait.OTHER_SCRIPT) ? first : end);
  }

  Term times(double factor) {
    return new Term(text, word, (float) (weight * factor), isSubject, tokens, firstToken, endToken);
  }

  /** Returns the mean, over the word's tokens, of the cosine with the nearest token of a text. */
  float likenessIn(TokenSigns text) {
    float sum = 0;
    for (int token = firstToken; token < endToken; token++) {
      sum += text.nearestCosine(tokens, token);
    }
    return sum / Math.max(1, endToken - firstToken);
  }
}
