package dev.engram4j.internal.erase;

import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Words;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Decides how much of a sentence a request takes, given the facts that it has selected. */
record SentenceParts(OwnerState state, Selection selection) {
  /** Of "My wife Anna is a surgeon", a request about her work leaves who she is. */
  String withoutIntroduction(UserPassage sentence, Set<Long> terms) {
    String text = sentence.text();
    for (FactChange other : factsIn(sentence.source(), text).toList()) {
      Optional<String> name = FactMentions.nameIn(other.value()).filter(text::contains);
      if (name.isPresent() && !selection.has(other)) {
        int end = text.indexOf(name.get()) + name.get().length();
        Set<Long> who = Mentions.tellingTerms(text.substring(0, end));
        Set<Long> extra =
            Mentions.tellingTerms(Cue.KIN.matcher(text.substring(0, end)).replaceAll(" "));
        extra.removeAll(Mentions.tellingTerms(other.value()));
        String rest = text.substring(end).replaceFirst("^(?:['’]s)?\\W+", "");
        Set<Long> told = Mentions.tellingTerms(rest);
        boolean isAboutMore =
            !Collections.disjoint(told, terms)
                || (!Collections.disjoint(who, terms) && !who.containsAll(terms));
        if (extra.size() <= 1
            && Collections.disjoint(extra, terms)
            && !told.isEmpty()
            && isAboutMore) {
          return rest;
        }
      }
    }
    return text;
  }

  /**
   * Returns the clauses with some of the terms, if another clause has reason to stay. If it returns
   * none, the sentence is one matter.
   *
   * @param isIntroduced whether words that say whom it is about were left off its start
   */
  List<String> clausesMeant(
      UserPassage sentence, boolean isIntroduced, Set<Long> terms, boolean sparesAllergy) {
    List<String> clauses = Mentions.clausesOf(sentence.text());
    // "My mum" begins a sentence whose every clause is about her.
    Set<Long> matter = Mentions.tellingTerms(Cue.KIN.matcher(sentence.text()).replaceAll(" "));
    matter.retainAll(terms);
    Predicate<String> hasTerm =
        one -> !Collections.disjoint(Mentions.tellingTerms(one), matter.isEmpty() ? terms : matter);
    // If only the introduction had the terms, then the clause that it began is meant.
    Stream<String> found =
        isIntroduced && !hasTerm.test(sentence.text())
            ? Stream.of(clauses.get(0))
            : clauses.stream().filter(hasTerm);
    List<String> meant = found.filter(one -> !(sparesAllergy && Cue.ALLERGY.isIn(one))).toList();
    boolean anyStays =
        (isIntroduced && !meant.contains(clauses.get(0)))
            || clauses.stream()
                .filter(one -> !meant.contains(one))
                .anyMatch(
                    one ->
                        holdsOther(sentence.source(), one)
                            || standsApart(one, sentence, meant, terms));
    return anyStays ? meant : List.of();
  }

  boolean holdsOther(Episode source, String words) {
    return Cue.ALLERGY.isIn(words)
        || factsIn(source, words).anyMatch(other -> !selection.has(other));
  }

  Stream<FactChange> factsIn(Episode source, String words) {
    Set<Long> terms = Mentions.tellingTerms(words);
    return state.sources().statedIn(source).stream()
        .filter(fact -> !Collections.disjoint(terms, Mentions.tellingTerms(fact.value())));
  }

  /** A clause does so if it turns from a mere detail, or is added to just what was named. */
  private boolean standsApart(
      String clause, UserPassage sentence, List<String> meant, Set<Long> terms) {
    // In "Kate and I went to Rome", the first words are no clause.
    boolean isHalfOfSubject =
        clause.startsWith("I ")
            && meant.stream()
                .noneMatch(one -> Cue.THE_WRITER.isIn(one) || has(one, Trait.PREDICATE));
    if (isHalfOfSubject || has(clause, Trait.POINTER)) {
      return false;
    }
    List<FactChange> going =
        factsIn(sentence.source(), sentence.text()).filter(selection::has).toList();
    Set<Long> named = new HashSet<>(terms);
    going.forEach(fact -> named.addAll(Mentions.tellingTerms(fact.text())));
    return (going.stream().anyMatch(FactMentions::isDetail) && Cue.NEW_MATTER.starts(clause))
        || (sentence.text().contains(" and " + clause)
            && named.containsAll(Mentions.tellingTerms(String.join(" ", meant))));
  }

  private static boolean has(String words, Trait trait) {
    return Words.of(words).stream().anyMatch(word -> word.is(trait));
  }
}
