package dev.engram4j.internal.agent;

import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** The telling words of a task, a call or an error, in order and each once. */
public final class Terms {
  /** Every call of a tool has the same keys, so only the values tell calls apart. */
  private static final Pattern JSON_KEY = Pattern.compile("\"[\\w-]{1,60}\\\\?\"\\s*:");

  private static final int CHARS_READ = 1_000;

  private final Set<Long> terms = new LinkedHashSet<>();

  private Terms(String text, Predicate<Word> counts) {
    for (Word word : Words.of(JSON_KEY.matcher(Clip.ends(text, CHARS_READ)).replaceAll(" "))) {
      if (!word.is(Trait.STOP) && counts.test(word)) {
        terms.add(word.term());
      }
    }
  }

  public static Terms of(String text) {
    return new Terms(text, word -> true);
  }

  /** Leaves out numbers and ids, in which two errors of one kind differ. */
  static Terms ofError(String text) {
    return new Terms(text, word -> !word.is(Trait.NUMBER) && !word.is(Trait.CODE));
  }

  public int size() {
    return terms.size();
  }

  /** Returns the Dice coefficient: 0 if the two share no word, and 1 if they share all. */
  public double likeness(Terms other) {
    long shared = terms.stream().filter(other.terms::contains).count();
    return shared == 0 ? 0 : 2.0 * shared / (size() + other.size());
  }

  boolean opensLike(Terms other, int words) {
    return opening(words).equals(other.opening(words));
  }

  private List<Long> opening(int words) {
    return terms.stream().limit(words).toList();
  }
}
