package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.internal.text.Cue;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tells whom a sentence is about, among a user's relatives and pets.
 *
 * @param known the values of their facts, such as "brother named Carl"
 */
record Companions(List<String> known) {
  /** Returns a sentence's terms, by which one about Carl is also about "my brother". */
  Set<Long> termsIn(String sentence) {
    return Mentions.tellingTerms(
        known.stream()
            .filter(value -> FactMentions.nameIn(value).filter(sentence::contains).isPresent())
            .map(value -> value.replaceFirst("\\b(?:named|called) .*", ""))
            .collect(joining(" ", sentence + " ", "")));
  }

  /** Returns false for a text about a biscuit, if the topic is a dog named Biscuit. */
  boolean writesNamesOf(String topic, String text) {
    return names()
        .filter(topic::contains)
        .filter(name -> Mentions.of(Mentions.phrase(name)).areIn(text))
        .allMatch(name -> Mentions.of(FactMentions.asName(name)).areIn(text));
  }

  /** Where a sister lives is neither "where my brother lives" nor "where I live". */
  boolean isOfAnother(String topic, String sentence) {
    Set<Integer> meant = kinIn(topic);
    if (!meant.isEmpty()) {
      Set<Integer> told = kinIn(sentence);
      return !told.isEmpty() && Collections.disjoint(meant, told);
    }
    return Cue.OF_THE_WRITER.isIn(topic)
        && !Cue.THE_WRITER.isIn(sentence)
        && (Cue.OF_ANOTHER.isIn(sentence) || names().anyMatch(sentence::startsWith));
  }

  private Stream<String> names() {
    return known.stream().flatMap(value -> FactMentions.nameIn(value).stream());
  }

  private static Set<Integer> kinIn(String text) {
    return Cue.KIN
        .matcher(text)
        .results()
        .flatMap(
            kin ->
                IntStream.rangeClosed(1, kin.groupCount())
                    .filter(at -> kin.group(at) != null)
                    .boxed())
        .collect(toSet());
  }
}
