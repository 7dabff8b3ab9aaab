package dev.engram4j.internal.recall;

import dev.engram4j.Role;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import java.util.List;

/**
 * What an episode is like, whatever the query.
 *
 * @param traits those of all of its words together
 * @param names how many capitalised words it has within sentences
 * @param asking the share of its text that is questions
 * @param isWish whether a user says in it how things should always or never be
 * @param onlyAssents whether it is no more than "OK" or "Got it, thanks"
 * @param wording a hash of its words in order, apart from case, punctuation, inflection and
 *     fillers; 0 if that leaves none
 */
record EpisodeFeatures(
    int traits, int names, float asking, boolean isWish, boolean onlyAssents, long wording) {

  private static final String OPERATORS = "=≠<>≤≥+*/^&|~%";

  static EpisodeFeatures of(Episode episode, ParsedMessage message) {
    List<Word> words = message.words();
    String text = episode.text();
    int traits = 0;
    int names = 0;
    boolean isWish = false;
    boolean onlyAssents = !words.isEmpty();

    for (Word word : words) {
      traits |= word.traits();
      names += isName(text, word) ? 1 : 0;
      isWish |= word.is(Trait.WISH) && opensWish(text, word.start());
      onlyAssents &= word.is(Trait.ASSENT);
    }
    return new EpisodeFeatures(
        traits,
        names,
        askingShare(message),
        isWish && episode.role() == Role.USER,
        onlyAssents,
        wordingOf(text, words));
  }

  static long wordingOf(String text, List<Word> words) {
    long wording = 0;
    int end = words.isEmpty() ? 0 : words.get(0).start();
    for (Word word : words) {
      // Between words, an operator is part of what is said: "a == b" does not repeat "a != b".
      for (int at = end; at < Math.min(word.start(), text.length()); at++) {
        wording = OPERATORS.indexOf(text.charAt(at)) < 0 ? wording : 31 * wording + text.charAt(at);
      }
      end = word.end();
      wording = word.is(Trait.FILLER) ? wording : Long.rotateLeft(wording * 31, 17) + word.term();
    }
    return wording;
  }

  /** Returns whether a word is capitalised within a sentence. */
  static boolean isName(String text, Word word) {
    int start = word.start();
    return start > 1
        && text.charAt(start - 1) == ' '
        && Character.isLetter(text.charAt(start - 2))
        && !word.is(Trait.STOP)
        && Character.isUpperCase(text.charAt(start));
  }

  boolean has(Trait trait) {
    return trait.in(traits);
  }

  /** "Always use metres" and "I prefer tea" are wishes; "I have always swum" is none. */
  private static boolean opensWish(String text, int start) {
    return start == 0
        || Character.isUpperCase(text.charAt(start))
        || text.regionMatches(true, start - "please ".length(), "please ", 0, "please ".length())
        || text.startsWith("prefer", start);
  }

  private static float askingShare(ParsedMessage message) {
    int asked =
        message.sentences().stream()
            .filter(Sentence::asks)
            .mapToInt(question -> question.range().length())
            .sum();
    return (float) asked / Math.max(1, message.text().length());
  }
}
