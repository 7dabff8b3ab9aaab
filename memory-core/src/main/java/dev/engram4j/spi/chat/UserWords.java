package dev.engram4j.spi.chat;

import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The part of a message that did not come from the application's template.
 *
 * @param areOwn whether the user said them, so that they may yield facts. A template's other values
 *     may be anything, such as a document about somebody else.
 */
public record UserWords(String text, boolean areOwn) {
  /** What developers call a variable that can only hold what the user typed. */
  private static final Pattern OWN =
      Pattern.compile("(?i).*(question|query|utterance|user[_-]?(message|msg|input|prompt|text))");

  /** What they call the one that a call is about, whoever wrote it. */
  private static final Pattern MAIN = Pattern.compile("(?i)message|msg|input|prompt|text|it");

  /** Returns a message that no template has touched. */
  public static UserWords of(String message) {
    return new UserWords(message, true);
  }

  /** Returns what a template's variables, by name, have put into a message. */
  public static UserWords in(String message, Map<String, String> variables) {
    if (variables.values().stream().anyMatch(value -> value.strip().equals(message.strip()))) {
      return of(message);
    }
    String own = valuesIn(message, variables, OWN.asMatchPredicate());
    if (!own.isEmpty()) {
      return new UserWords(own, true);
    }
    String main = valuesIn(message, variables, MAIN.asMatchPredicate());
    return new UserWords(main.isEmpty() ? valuesIn(message, variables, any -> true) : main, false);
  }

  private static String valuesIn(
      String message, Map<String, String> variables, Predicate<String> names) {
    return variables.entrySet().stream()
        .filter(variable -> names.test(variable.getKey()))
        .map(Map.Entry::getValue)
        .filter(value -> !value.isBlank() && message.contains(value))
        .distinct()
        .sorted(Comparator.comparingInt(message::indexOf))
        .collect(Collectors.joining("\n"));
  }
}
