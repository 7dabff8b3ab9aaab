package dev.engram4j.internal.facts.grammar;

import java.util.List;
import java.util.Map;

/** As much English conjugation as it takes to change a clause's person. */
final class Verbs {
  private static final WordList KNOWN = Lexicon.list("known-verb");
  private static final WordList PAST = Lexicon.list("past");
  private static final WordList UNCHANGING = Lexicon.list("unchanging");
  private static final Map<String, String> THIRD = Map.of("am", "is", "have", "has");
  private static final Map<String, String> FIRST = Map.of("is", "am", "are", "am", "has", "have");

  private Verbs() {}

  static boolean isPast(String verb) {
    return PAST.has(verb) || (verb.endsWith("ed") && !verb.endsWith("eed"));
  }

  /** Returns whether this is a known verb in a form that can follow a subject. */
  static boolean isFinite(String form) {
    return Lexicon.list("verb").has(firstPerson(form))
        || Lexicon.list("did").has(form)
        || Lexicon.list("other-verb").has(form);
  }

  static String thirdPerson(String verb) {
    if (isPast(verb) || UNCHANGING.has(verb)) {
      return verb;
    }
    if (verb.matches(".*[^aeiou]y")) {
      return verb.substring(0, verb.length() - 1) + "ies";
    }
    return THIRD.getOrDefault(verb, verb + (verb.matches(".*(s|sh|ch|x|o)") ? "es" : "s"));
  }

  /** Returns "live" for "lives". A plural noun stays as it is, and so fits no rule. */
  static String firstPerson(String verb) {
    return FIRST.getOrDefault(
        verb, known(verb, cut(verb, "s"), cut(verb, "es"), cut(verb, "ies") + "y"));
  }

  static String fromGerund(String gerund) {
    String stem = cut(gerund, "ing");
    return known(gerund, stem, stem + "e", stem.substring(0, Math.max(0, stem.length() - 1)));
  }

  private static String known(String fallback, String... candidates) {
    return List.of(candidates).stream().filter(KNOWN::has).findFirst().orElse(fallback);
  }

  /** Returns a word without a suffix, if it has that. */
  static String cut(String word, String suffix) {
    return word.endsWith(suffix) ? word.substring(0, word.length() - suffix.length()) : word;
  }
}
