package dev.engram4j.internal.facts.grammar;

import dev.engram4j.internal.text.ParsedMessage;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Finds the value that "Sorry, I meant B" replaces: the last one written that is shaped like B. */
final class Corrections {
  private static final int CHARS_READ = 1_000;
  private static final List<Pattern> CONTACTS =
      List.of(
          Pattern.compile("[\\w.+-]{1,64}+@[\\w-]++(?:\\.[\\w-]++)++"),
          Pattern.compile("[+(]?\\d[\\d ().-]{5,21}\\d"));
  private static final List<Pattern> PLAIN_VALUES =
      List.of(
          Pattern.compile("\\p{Lu}[\\p{L}-]++(?: \\p{Lu}[\\p{L}-]++){0,3}+(?=\\W*+$)"),
          Pattern.compile("\\d++(?=(?: years old)?\\W*+$)"));

  private Corrections() {}

  /**
   * Returns the value that a new one replaces.
   *
   * @param earlier what the writer wrote before the new value, newest first
   * @param explicit whether the writer said "I meant". Without that, only an email address or a
   *     phone number is distinctive enough.
   */
  static Optional<String> replacedBy(String value, List<String> earlier, boolean explicit) {
    for (Pattern shape : CONTACTS) {
      if (shape.matcher(value).matches()) {
        return earlier.stream().flatMap(text -> last(shape, text).stream()).findFirst();
      }
    }
    // Names and numbers are too common to match by shape alone, so one counts only if it ends the
    // previous statement.
    return PLAIN_VALUES.stream()
        .filter(shape -> explicit && shape.matcher(value).matches())
        .flatMap(shape -> earlier.stream().limit(1).flatMap(text -> last(shape, text).stream()))
        .findFirst();
  }

  /**
   * Returns the statements that come before a new value in its own message, since the mistake may
   * be there. A word or two, such as "Oops.", is no statement.
   */
  static Optional<String> saidBefore(ParsedMessage message, int value) {
    int end =
        message.sentences().stream()
            .filter(sentence -> sentence.range().end() < value && sentence.text().endsWith("."))
            .mapToInt(sentence -> sentence.range().end())
            .max()
            .orElse(0);
    boolean states = Tokenizer.sentences(message, end).stream().anyMatch(words -> words.size() > 3);
    return states ? Optional.of(message.ownWords().substring(0, end)) : Optional.empty();
  }

  private static Optional<String> last(Pattern shape, String text) {
    return shape
        .matcher(text.substring(Math.max(0, text.length() - CHARS_READ)))
        .results()
        .map(MatchResult::group)
        .reduce((first, second) -> second);
  }
}
