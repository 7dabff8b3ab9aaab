package dev.engram4j.internal.recall;

import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The words that tell one task, call or error from another, in order and each once. */
final class TellingWords {
  /** Every call of a tool has the same keys, so only the values tell calls apart. */
  private static final Pattern JSON_KEY = Pattern.compile("\"[\\w-]{1,60}\\\\?\"\\s*:");

  private static final int CHARS_READ = 1_000;

  private final Set<Long> terms = new LinkedHashSet<>();

  private TellingWords(String text, Predicate<Word> counts) {
    for (Word word : Words.of(JSON_KEY.matcher(Clip.ends(text, CHARS_READ)).replaceAll(" "))) {
      if (!word.is(Trait.STOP) && counts.test(word)) {
        terms.add(word.term());
      }
    }
  }

  static TellingWords of(String text) {
    return new TellingWords(text, word -> true);
  }

  /** Leaves out numbers and ids, in which two errors of one kind differ. */
  static TellingWords ofError(String text) {
    return new TellingWords(text, word -> !word.is(Trait.NUMBER) && !word.is(Trait.CODE));
  }

  int size() {
    return terms.size();
  }

  /** Returns the Dice coefficient: 0 if the two share no word, and 1 if they share all. */
  double likeness(TellingWords other) {
    long shared = terms.stream().filter(other.terms::contains).count();
    return shared == 0 ? 0 : 2.0 * shared / (size() + other.size());
  }

  boolean opensLike(TellingWords other, int words) {
    return opening(words).equals(other.opening(words));
  }

  private List<Long> opening(int words) {
    return terms.stream().limit(words).toList();
  }
}
