package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.Forgetting;
import dev.engram4j.internal.text.Secrets;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Phrases to find and mask in texts. They are compared word by word as recall does, so letter case,
 * accents, plurals and the signs between words make no difference.
 */
final class Mentions {
  static final Mentions NONE = new Mentions(List.of());

  /**
   * One phrase.
   *
   * @param inTurn the ids of the turns in which it counts; it is given "" for a text of no turn
   */
  record Sought(List<Long> terms, Predicate<String> inTurn) {}

  private final List<Sought> phrases;

  Mentions(List<Sought> phrases) {
    this.phrases = phrases.stream().filter(phrase -> !phrase.terms().isEmpty()).toList();
  }

  static List<Word> wordsOf(String text) {
    return Words.of(text).stream().filter(word -> !word.is(Trait.PIECE)).toList();
  }

  static List<Long> termsOf(String text) {
    return wordsOf(text).stream().map(Word::term).toList();
  }

  boolean isEmpty() {
    return phrases.isEmpty();
  }

  boolean areIn(String text, @Nullable String turnId) {
    return !spans(text, turnId).isEmpty();
  }

  /** Returns a text with the placeholder for each mention. */
  String mask(String text, @Nullable String turnId) {
    return Secrets.mask(text, spans(text, turnId), Forgetting.PLACEHOLDER);
  }

  /** Returns the indexes of the characters that are part of a mention. */
  private BitSet spans(String text, @Nullable String turnId) {
    BitSet spans = new BitSet();
    List<Sought> wanted =
        phrases.stream()
            .filter(phrase -> phrase.inTurn().test(requireNonNullElse(turnId, "")))
            .toList();
    List<Word> words = wanted.isEmpty() ? List.of() : wordsOf(text);
    List<Long> terms = words.stream().map(Word::term).toList();
    for (Sought phrase : wanted) {
      int length = phrase.terms().size();
      for (int at = 0; at + length <= terms.size(); at++) {
        if (terms.subList(at, at + length).equals(phrase.terms())) {
          int end = words.subList(at, at + length).stream().mapToInt(Word::end).max().orElseThrow();
          spans.set(words.get(at).start(), end);
        }
      }
    }
    return spans;
  }
}
