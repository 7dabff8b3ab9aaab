package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.engram4j.internal.erase.Topics.Matched;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording.Force;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Guesses at a topic whose words no fact or sentence has. What it finds always waits for a yes. */
record Guess(Topics topics, Companions companions, String topic, Set<Long> terms) {
  /** The details that are known by their shape, with none of their words nearby. */
  private static final Map<String, Pattern> SHAPES =
      Map.of(
          "phone",
          Pattern.compile("\\d(?:[ ()-]{0,2}\\d){8,}"),
          "email",
          Pattern.compile("\\w@\\w"));

  /** Takes what finds the sentences that are like a topic in meaning. */
  Matched find(Function<String, List<UserPassage>> nearest) {
    return SHAPES.entrySet().stream()
        .filter(
            shape ->
                !terms.isEmpty()
                    && Topics.termsOf(shape.getKey() + " " + Topics.KEY_WORDS.get(shape.getKey()))
                        .containsAll(terms))
        .findFirst()
        .map(shape -> byShape(shape.getValue()))
        .orElseGet(() -> loosely(nearest.apply(topic.strip())));
  }

  /**
   * Finds the last sentences that have a shape, or else a word for it. Meaning is no guide here.
   */
  private Matched byShape(Pattern shape) {
    List<UserPassage> all =
        topics
            .sentencesWhere(text -> shape.matcher(text).find())
            .filter(one -> !Cue.ALLERGY.isIn(one.text()))
            .toList();
    List<UserPassage> own = all.stream().filter(one -> Cue.THE_WRITER.isIn(one.text())).toList();
    List<UserPassage> found = own.isEmpty() ? all : own;
    return found.isEmpty()
        ? loosely(List.of())
        : new Matched(
            List.of(),
            found.subList(Math.max(0, found.size() - Topics.FEW_FACTS), found.size()),
            terms,
            Force.FAINT);
  }

  /**
   * Finds what has the most of the words, unless they are too common, or else what means the same.
   */
  private Matched loosely(List<UserPassage> nearest) {
    String words =
        Topics.KEY_WORDS.entrySet().stream()
            .filter(key -> terms.containsAll(Mentions.tellingTerms(key.getKey())))
            .map(Map.Entry::getValue)
            .collect(joining(" ", topic + " ", ""));
    Set<Long> alike = Topics.specific(Topics.termsOf(words));
    // To guess that an allergy is meant would invite a yes that costs too much.
    Predicate<UserPassage> mayBeGuessed =
        one ->
            Topics.namesAllergyIn(one.text(), topic) || Topics.hasBesideAllergy(one.text(), alike);
    Predicate<UserPassage> isAmiss =
        one -> companions.isOfAnother(topic, one.text()) || Topics.onlyAsks(one, terms);
    Map<Long, List<UserPassage>> byShared =
        topics
            .sentencesNear(words)
            .filter(mayBeGuessed)
            .filter(isAmiss.negate())
            .collect(
                groupingBy(
                    one ->
                        Mentions.tellingTerms(one.text()).stream()
                            .filter(alike::contains)
                            .count()));
    long most = byShared.keySet().stream().reduce(0L, Math::max);
    List<UserPassage> best = most == 0 ? List.of() : byShared.getOrDefault(most, List.of());
    List<UserPassage> near =
        nearest.stream()
            .filter(one -> !Cue.ALLERGY.isIn(one.text()) && !isAmiss.test(one))
            .filter(one -> topics.state().holds(one.source().serial()))
            .filter(one -> topics.asker().reaches(one.source(), topics.state()))
            .toList();
    boolean areTelling =
        !best.isEmpty()
            && best.size() <= Topics.FEW_SENTENCES
            && (2 * most > terms.size() || near.isEmpty() || !Collections.disjoint(best, near));
    // Sentences that share only some of the words may be about several things, so meaning decides.
    List<UserPassage> agreed = near.stream().filter(best::contains).toList();
    List<UserPassage> telling = most < terms.size() && !agreed.isEmpty() ? agreed : best;
    return new Matched(List.of(), areTelling ? telling : near, alike, Force.FAINT);
  }
}
