package dev.engram4j.internal.facts.grammar;

import dev.engram4j.FactDraft;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.FactProposal.Action;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The known facts as the proposals so far would leave them, for later clauses to refer to. */
final class Beliefs {
  private final List<SemanticFact> known;
  private final List<FactProposal> proposals = new ArrayList<>();

  record Belief(
      String subject, String key, String value, String text, Instant time, boolean pinned) {}

  Beliefs(List<SemanticFact> known) {
    this.known = known;
  }

  List<FactProposal> proposals() {
    return List.copyOf(proposals);
  }

  void propose(Action action, FactDraft fact) {
    proposals.add(FactProposal.of(action, fact));
  }

  void withdrawFrom(int index) {
    proposals.subList(index, proposals.size()).clear();
  }

  /** Returns whether anything is known from what an unnamed user said. */
  boolean hasHeardUser() {
    return known.stream()
        .anyMatch(f -> f.subject().equals(SemanticFact.USER) && !f.episodeIds().isEmpty());
  }

  /** Returns all that is believed, of any subject. */
  List<Belief> all() {
    return Stream.concat(
            known.stream().map(SemanticFact::subject),
            proposals.stream().flatMap(proposal -> proposal.fact().subject().stream()))
        .distinct()
        .flatMap(subject -> about(subject, key -> true).stream())
        .toList();
  }

  List<Belief> about(String subject, String key) {
    return about(subject, key::equals);
  }

  List<Belief> about(String subject, Predicate<String> keys) {
    List<Belief> beliefs = new ArrayList<>();
    for (SemanticFact fact : known) {
      if (keys.test(fact.key()) && fact.subject().equalsIgnoreCase(subject)) {
        beliefs.add(
            new Belief(
                subject, fact.key(), fact.value(), fact.text(), fact.time(), fact.isPinned()));
      }
    }
    for (FactProposal proposal : proposals) {
      FactDraft fact = proposal.fact();
      if (keys.test(fact.key()) && fact.subject().filter(subject::equalsIgnoreCase).isPresent()) {
        beliefs.removeIf(
            old ->
                old.key.equals(fact.key())
                    && (proposal.action() == Action.PUT
                        || old.value.equalsIgnoreCase(fact.value())));
        if (proposal.action() != Action.RETRACT) {
          String text = fact.text().orElse("");
          beliefs.add(
              new Belief(subject, fact.key(), fact.value(), text, Instant.MIN, fact.isPinned()));
        }
      }
    }
    return beliefs;
  }

  /** Returns the beliefs whose value is this one, but for letter case and plurals. */
  static List<Belief> same(List<Belief> beliefs, String value) {
    List<String> stems = stems(value);
    return beliefs.stream().filter(belief -> stems(belief.value).equals(stems)).toList();
  }

  /** Returns whether beliefs held at a time, and none is a fuller or shorter form of a value. */
  static boolean contradict(List<Belief> beliefs, String value, Instant time) {
    return beliefs.stream().anyMatch(belief -> !belief.time.isAfter(time))
        && beliefs.stream()
            .noneMatch(old -> shortens(old.value, value) || shortens(value, old.value));
  }

  private static boolean shortens(String brief, String full) {
    return stems(brief).stream()
        .allMatch(word -> stems(full).stream().anyMatch(w -> w.startsWith(word)));
  }

  /** Like {@link #same}, or else the only belief that this can be short for: "car", "Rex". */
  static List<Belief> meant(List<Belief> beliefs, String value) {
    List<Belief> same = same(beliefs, value);
    List<Belief> longer = covered(beliefs, value);
    return same.isEmpty() && longer.size() == 1 ? longer : same;
  }

  /** Like {@link #meant}, or else the only name that starts so: "Honda" for "Honda Jazz". */
  static List<Belief> named(List<Belief> beliefs, String value) {
    List<Belief> meant = meant(beliefs, value);
    List<Belief> longer =
        beliefs.stream()
            .filter(belief -> belief.value.startsWith(value + " "))
            .filter(belief -> belief.value.matches("(\\p{Lu}\\S*+ ?)++"))
            .toList();
    return meant.isEmpty() && longer.size() == 1 ? longer : meant;
  }

  /** Returns the beliefs whose value has this one as its head: "old dog named Rex" for "dog". */
  static List<Belief> covered(List<Belief> beliefs, String value) {
    List<String> head = stems(value);
    return beliefs.stream().filter(belief -> hasHead(stems(belief.value), head)).toList();
  }

  private static boolean hasHead(List<String> phrase, List<String> head) {
    int at = Collections.indexOfSubList(phrase, head);
    int end = at + head.size();
    return at >= 0
        && !head.isEmpty()
        && (end == phrase.size() || Lexicon.list("function").has(phrase.get(end)));
  }

  private static List<String> stems(String value) {
    return Arrays.stream(value.toLowerCase(Locale.ROOT).split(" "))
        .filter(word -> !Lexicon.list("determiner").has(word))
        .map(word -> word.length() > 3 ? Verbs.cut(word, "s") : word)
        .toList();
  }
}
