package dev.engram4j.internal.facts.grammar;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.internal.facts.grammar.Beliefs.Belief;
import dev.engram4j.internal.facts.grammar.Rule.RuleMatch;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.spi.FactProposal.Action;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** Turns the clauses of one message into proposals, in the light of what is already believed. */
final class Reading {
  private static final int LONGEST_VALUE = 200;

  /** The key of rules that correct a value without saying of what, as in "it's B, not A". */
  private static final String ANY_KEY = "*";

  private final Beliefs beliefs;
  private final EpisodicEntry message;
  private final Subject writer;
  private final ParsedMessage parsed;

  /** The writer's own words, as far as the message is worth reading. */
  private final String ownPart;

  private final Supplier<List<String>> earlier;

  /**
   * What the message has changed so far, for the grammar's "given=". Each entry is a subject and a
   * key. The key has "-" before it if a value was ended, and "+" if one was replaced.
   */
  private final Set<List<String>> changes = new HashSet<>();

  /** The writer's keys whose values the message contradicts, with no word of change. */
  private final Set<String> contradicted = new HashSet<>();

  private boolean isSomeoneElses;

  /** Takes the writer's last few messages, newest first, which only a correction asks for. */
  Reading(Beliefs beliefs, EpisodicEntry message, Subject writer, Supplier<List<String>> earlier) {
    this.beliefs = beliefs;
    this.message = message;
    this.writer = writer;
    this.parsed = ParsedMessage.of(message.text());
    this.ownPart = Clauses.ownPart(parsed);
    this.earlier = earlier;
  }

  void read() {
    int proposed = beliefs.proposals().size();
    Clauses.in(parsed, ownPart.length()).forEach(this::read);
    if (isSomeoneElses || contradicted.size() > 1) {
      beliefs.withdrawFrom(proposed);
    }
  }

  /** Notes a new value that has no word of change, and returns whether the old one then stays. */
  private boolean isRefused(String key, String value, boolean isSure) {
    int at = Math.max(0, ownPart.indexOf(value));
    boolean isName = key.equals("name");
    if (parsed.tellsOfChange(at, isName)
        || shows(MessageCue.CORRECTION, ownPart.substring(0, at))) {
      return false;
    }
    contradicted.add(key);
    boolean isGuarded = isName || key.equals("location");
    boolean looksPasted =
        ownPart.strip().contains("\n") || shows(MessageCue.TASK, ownPart.substring(0, at));
    isSomeoneElses |= (isName && isSure) || (isGuarded && looksPasted);
    return isGuarded;
  }

  /** Returns whether a cue is in a leading part of the writer's own words. */
  private boolean shows(MessageCue cue, String part) {
    return cue.isIn(Tokenizer.sentences(parsed, part.length()));
  }

  private void read(Clause clause) {
    Optional<Relative> former = Partings.partnerIn(clause);
    if (former.isPresent()) {
      part(former.get());
      return;
    }
    Optional<Relative> relative = clause.relative().map(this::recognise);
    if (relative.filter(who -> who.relation().isEmpty()).isEmpty()) {
      read(clause, relative.map(this::subjectOf).orElse(writer));
    }
    noteRelatives(clause, relative);
  }

  private void read(Clause clause, Subject subject) {
    List<MatchedClause> denied =
        clause.denied().map(words -> denied(words, subject)).orElse(List.of());
    denied.forEach(s -> end(subject, s.keys(), s.value(), Beliefs::covered));
    if (denied.isEmpty()) {
      valuesOf(Grammar.ENGLISH.ending(clause.words()), subject)
          .forEach(matched -> end(subject, matched.keys(), matched.value(), Beliefs::named));
    }

    Optional<String> rejected = NounPhrases.thing(clause.rejected(), 0).map(RuleSlot.Filling::text);
    for (MatchedClause matched : stated(clause, subject)) {
      Optional<String> old = matched.replaced().or(() -> rejected);
      if (matched.keys().contains(ANY_KEY)) {
        old.ifPresentOrElse(
            value -> correct(beliefs.about(subject.id(), key -> true), value, matched.value()),
            () -> correctLastValue(clause, matched.value()));
      } else {
        // A new single value supersedes the old one, which says more than retracting it would.
        if (!replaces(matched, clause, subject)) {
          old.ifPresent(value -> end(subject, matched.keys(), value, Beliefs::meant));
        }
        state(matched, clause, subject);
      }
    }
  }

  private Optional<RuleMatch> match(List<Token> words, Subject subject) {
    return Grammar.ENGLISH.statement(
        words,
        topic ->
            topic.given().map(given -> isGiven(given, subject)).orElse(true)
                && topic.cue().map(cue -> shows(cue, ownPart)).orElse(true));
  }

  private boolean isGiven(String given, Subject subject) {
    return changes.contains(List.of(subject.id(), given))
        || !beliefs.about(subject.id(), given).isEmpty();
  }

  /** A relative's id is their name, unless facts about a namesake are filed under it already. */
  private Subject subjectOf(Relative who) {
    Subject subject = writer.relative(who);
    List<String> underName =
        beliefs.about(subject.id(), key -> true).stream().map(Belief::text).toList();
    boolean taken =
        relatives().stream()
            .filter(known -> Relative.isNamed(known.value()))
            .map(known -> who.knownAs(known.value()))
            .filter(who::isNamesakeOf)
            .map(namesake -> namesake.relation() + " " + subject.id())
            .anyMatch(namesake -> underName.stream().anyMatch(text -> text.contains(namesake)));
    return taken || !beliefs.about(who.qualifiedName(), key -> true).isEmpty()
        ? subject.withId(who.qualifiedName())
        : subject;
  }

  /** Ends a partnership, and with it the sentences that speak of "the user's boyfriend". */
  private void part(Relative mention) {
    List<Belief> partners =
        relatives().stream().filter(one -> Partings.isPartner(one.value())).toList();
    for (Belief partner : Beliefs.covered(partners, mention.value())) {
      Subject former = subjectOf(mention.knownAs(partner.value()));
      retract(partner);
      beliefs.about(former.id(), key -> true).stream()
          .filter(belief -> Token.of(belief.text()).form().contains(Token.of(former.name()).form()))
          .forEach(this::retract);
      beliefs.about(writer.id(), "marital_status").stream()
          .filter(status -> Lexicon.list("attached").has(status.value()))
          .forEach(this::retract);
    }
  }

  private List<MatchedClause> stated(Clause clause, Subject subject) {
    return valuesOf(match(clause.words(), subject), subject);
  }

  private List<MatchedClause> valuesOf(Optional<RuleMatch> match, Subject subject) {
    return match.stream()
        .flatMap(m -> MatchedClause.of(m, subject, message).stream())
        .filter(matched -> matched.value().length() <= LONGEST_VALUE)
        .toList();
  }

  /** "I don't drink coffee at night" ends nothing, so a denial must be free of circumstances. */
  private List<MatchedClause> denied(List<Token> words, Subject subject) {
    Optional<RuleMatch> match =
        match(words, subject).filter(m -> m.end() == words.size() || isForGood(words, m.end()));
    return valuesOf(match, subject);
  }

  private static boolean isForGood(List<Token> words, int tail) {
    return Lexicon.list("for-good").occursIn(words.subList(tail, words.size()));
  }

  /** Takes "my sister" and "Ann" for the sister named Ann, if just one such is known. */
  private Relative recognise(Relative mention) {
    List<Belief> named = relatives().stream().filter(one -> Relative.isNamed(one.value())).toList();
    List<Belief> known = Beliefs.meant(named, mention.value());
    boolean sure = known.size() == 1 && !Lexicon.list("one-of-many").has(mention.value());
    return sure ? mention.knownAs(known.get(0).value()) : mention;
  }

  /** "I walked my dog Rex" says in passing that there is such a dog. */
  private void noteRelatives(Clause clause, Optional<Relative> subject) {
    List<Token> words = clause.words();
    if (subject.isPresent() && Lexicon.list("gone").isAt(words, 1)) {
      Beliefs.meant(relatives(), subject.get().value()).forEach(this::retract);
      Beliefs.same(relatives(), subject.get().relation()).forEach(this::retract);
    } else if (!Lexicon.list("absence").occursIn(words)) {
      subject.filter(who -> !who.relation().isEmpty()).ifPresent(this::note);
      for (int at = 1; at < words.size(); at++) {
        Relative.at(words, at).filter(who -> endsPhrase(words, who)).ifPresent(this::note);
      }
    }
  }

  /** Tells "my dog" from "my dog walking business". */
  private static boolean endsPhrase(List<Token> words, Relative mention) {
    return mention.possessive()
        || mention.end() == words.size()
        || Lexicon.list("function").isAt(words, mention.end());
  }

  private void note(Relative mention) {
    boolean notable =
        mention.name().isPresent() || Lexicon.list("household").has(mention.relation());
    if (notable && Beliefs.covered(relatives(), mention.value()).isEmpty()) {
      String article =
          Lexicon.list("plural").has(mention.relation())
              ? ""
              : "aeiou".indexOf(mention.relation().charAt(0)) < 0 ? "a " : "an ";
      Clause has = Clause.of(Token.listOf("I have " + article + mention.value()), List.of());
      stated(has, writer).forEach(s -> state(s, has, writer));
    }
  }

  private List<Belief> relatives() {
    return beliefs.about(writer.id(), key -> key.equals("relative") || key.equals("pet"));
  }

  private void state(MatchedClause matched, Clause clause, Subject subject) {
    Rule.Topic topic = matched.topic();
    if (topic.single() && matched.isLongPast()) {
      return;
    }
    String key = matched.keys().get(0);
    List<Belief> held = beliefs.about(subject.id(), key);
    List<Belief> same = Beliefs.same(held, matched.value());
    boolean contradicts =
        subject.equals(writer)
            && replaces(matched, clause, subject)
            && !key.matches("answer_.*|whereabouts")
            && Beliefs.contradict(held, matched.value(), message.time());
    if ((contradicts && isRefused(key, matched.value(), !topic.weak()))
        || (topic.weak() && !held.isEmpty() && same.isEmpty())) {
      return;
    }
    if (matched.isTemporary() && !same.isEmpty() && topic.lasts().isEmpty()) {
      return; // "I'm using Python today" must not put an end date on using Python.
    }
    String value = same.isEmpty() ? matched.value() : same.get(0).value();
    List<Belief> opposed =
        topic
            .opposite()
            .map(other -> Beliefs.same(beliefs.about(subject.id(), other), value))
            .orElse(List.of());
    if (opposed.stream().anyMatch(belief -> belief.time().isAfter(message.time()))) {
      return; // An imported message, which the user has contradicted since.
    }
    if (!matched.isTemporary()) {
      opposed.forEach(this::retract);
      if (!matched.isLongPast()) {
        topic.breaks().ifPresent(broken -> endBroken(subject, broken, value));
      }
    }
    if (same.isEmpty() && (!held.isEmpty() || changes.contains(List.of(subject.id(), "-" + key)))) {
      changes.add(List.of(subject.id(), "+" + key));
    }

    FactDraft draft = matched.draft(value);
    beliefs.propose(
        replaces(matched, clause, subject) ? Action.PUT : Action.ADD,
        topic.pinned() && subject.isUser() ? draft.pinned() : draft);
  }

  private void endBroken(Subject subject, String key, String value) {
    for (Belief belief : beliefs.about(subject.id(), key)) {
      Optional<WordList> ruledOut = Lexicon.find("not-" + Token.of(belief.value()).form());
      if (ruledOut.filter(list -> list.hasPhrase(value)).isPresent()) {
        retract(belief);
      }
    }
  }

  private static boolean replaces(MatchedClause matched, Clause clause, Subject subject) {
    return matched.topic().single() && subject.unique() && !clause.adds() && !matched.isTemporary();
  }

  private void end(
      Subject subject,
      List<String> keys,
      String value,
      BiFunction<List<Belief>, String, List<Belief>> choice) {
    List<Belief> ended =
        keys.stream()
            .map(key -> beliefs.about(subject.id(), key))
            .flatMap(held -> (value.isEmpty() ? held : choice.apply(held, value)).stream())
            .toList();
    ended.forEach(this::retract);
    ended.forEach(belief -> changes.add(List.of(subject.id(), "-" + belief.key())));
    // Retracts even an unknown value, since a message that stated it earlier may be imported later.
    if (ended.isEmpty() && !value.isEmpty() && !keys.contains(ANY_KEY)) {
      retract(new Belief(subject.id(), keys.get(0), value, "", message.time(), false));
    }
  }

  /** Applies "Sorry, I meant B" to the fact that holds the value it replaces, whoever's it is. */
  private void correctLastValue(Clause clause, String value) {
    if (!shows(MessageCue.CORRECTION, ownPart)) {
      return;
    }
    List<String> written = new ArrayList<>(earlier.get());

    boolean explicit = Token.formAt(clause.words(), 1).equals("meant");
    Corrections.saidBefore(parsed, ownPart.lastIndexOf(value))
        .ifPresent(said -> written.add(0, said));
    Corrections.replacedBy(value, written, explicit)
        .ifPresent(old -> correct(beliefs.all(), old, value));
  }

  private void correct(List<Belief> candidates, String old, String value) {
    List<Belief> wrong = Beliefs.same(candidates, old);
    if (wrong.size() == 1) {
      Belief belief = wrong.get(0);
      boolean only = beliefs.about(belief.subject(), belief.key()).size() == 1;
      if (!only) {
        retract(belief);
      }
      String text = belief.text().replace(belief.value(), value);
      FactDraft draft =
          text.equals(belief.text()) ? draft(belief, value) : draft(belief, value).text(text);
      beliefs.propose(only ? Action.PUT : Action.ADD, belief.pinned() ? draft.pinned() : draft);
    }
  }

  private void retract(Belief belief) {
    beliefs.propose(Action.RETRACT, draft(belief, belief.value()));
  }

  private FactDraft draft(Belief belief, String value) {
    return FactDraft.of(belief.key(), value)
        .subject(belief.subject())
        .episodeIds(List.of(message.id()));
  }
}
