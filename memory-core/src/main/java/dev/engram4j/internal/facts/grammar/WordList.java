package dev.engram4j.internal.facts.grammar;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** A set of words and phrases, each of which may stand for a standard spelling. */
final class WordList {
  private final Map<String, List<Phrase>> byFirstWord = new HashMap<>();

  /** Takes entries such as {@code dog}, {@code guinea_pig} and {@code brief>short}. */
  WordList(List<String> entries) {
    for (String entry : entries) {
      String[] parts = entry.replace('_', ' ').split(">", 2);
      List<String> forms = List.of(parts[0].split(" "));
      Optional<String> standard = parts.length > 1 ? Optional.of(parts[1]) : Optional.empty();
      byFirstWord
          .computeIfAbsent(forms.get(0), first -> new ArrayList<>())
          .add(new Phrase(forms, standard));
    }
    Comparator<Phrase> longestFirst = Comparator.comparingInt(phrase -> -phrase.length());
    byFirstWord.values().forEach(phrases -> phrases.sort(longestFirst));
  }

  /** Returns the longest phrase that starts at an index. */
  Optional<Phrase> phraseAt(List<Token> words, int index) {
    List<Phrase> phrases = byFirstWord.get(Token.formAt(words, index));
    if (phrases == null) {
      return Optional.empty();
    }
    for (Phrase phrase : phrases) {
      int matched = 1;
      while (matched < phrase.length()
          && phrase.forms.get(matched).equals(Token.formAt(words, index + matched))) {
        matched++;
      }
      if (matched == phrase.length()) {
        return Optional.of(phrase);
      }
    }
    return Optional.empty();
  }

  /** Returns the number of words in the longest phrase that starts at an index, or 0. */
  int lengthAt(List<Token> words, int index) {
    return phraseAt(words, index).map(Phrase::length).orElse(0);
  }

  /** Returns the index after the run of phrases that starts at an index, which may be empty. */
  int endOfRun(List<Token> words, int from) {
    int at = from;
    while (isAt(words, at)) {
      at += lengthAt(words, at);
    }
    return at;
  }

  boolean isAt(List<Token> words, int index) {
    return phraseAt(words, index).isPresent();
  }

  boolean has(String form) {
    return isAt(List.of(new Token(form, form)), 0);
  }

  /** Returns whether a whole value, of any case and any number of words, is an entry. */
  boolean hasPhrase(String value) {
    List<Token> words = Token.listOf(value);
    return lengthAt(words, 0) == words.size();
  }

  /** Returns where the first phrase starts, or -1. */
  int indexIn(List<Token> words) {
    for (int at = 0; at < words.size(); at++) {
      if (isAt(words, at)) {
        return at;
      }
    }
    return -1;
  }

  boolean occursIn(List<Token> words) {
    return indexIn(words) >= 0;
  }

  boolean ends(List<Token> words) {
    return IntStream.range(0, words.size())
        .anyMatch(at -> at + lengthAt(words, at) == words.size());
  }

  record Phrase(List<String> forms, Optional<String> standard) {
    int length() {
      return forms.size();
    }
  }
}
