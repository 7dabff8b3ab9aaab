package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.text.Dates;
import dev.engram4j.internal.text.Days;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;

/**
 * A relative date that {@link Dates} found among a clause's tokens.
 *
 * @param from the index of its first word
 * @param to the index after its last word
 */
record When(int from, int to, Days days) {
  /** Returns the first relative date among words that were said on a given day. */
  static Optional<When> in(List<Token> words, LocalDate today) {
    for (int at = 0; at < words.size(); at++) {
      Optional<When> when = at(words, at, today);
      if (when.isPresent()) {
        return when;
      }
    }
    return Optional.empty();
  }

  /** Returns the number of words in the relative date that starts at an index, or 0. */
  static int lengthAt(List<Token> words, int index) {
    return at(words, index, LocalDate.EPOCH).map(when -> when.to - index).orElse(0);
  }

  private static Optional<When> at(List<Token> words, int at, LocalDate today) {
    return Dates.relativeAt(index -> Token.formAt(words, index), at, today)
        .map(date -> new When(at, at + date.words(), date.days()))
        .filter(when -> !when.isTimeTaken(words));
  }

  /** After a verb in the past tense, "in two weeks" says how long it took, and is no date. */
  private boolean isTimeTaken(List<Token> words) {
    return words.get(from).is("in")
        && !words.get(to - 1).is("ago")
        && Verbs.isPast(Token.formAt(words, 1));
  }
}
