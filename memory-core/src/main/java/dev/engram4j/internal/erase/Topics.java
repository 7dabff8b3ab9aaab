package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the facts and sentences that some words name, among all that an asker can reach. */
record Topics(OwnerState state, Asker asker) {
  /** What users call the keys of the local extractor, and other common details. */
  static final Map<String, String> KEY_WORDS =
      Map.of(
          "location", "address home city town live living based",
          "address", "home live living street",
          "email", "mail",
          "phone", "telephone mobile cell number",
          "employer", "job work company workplace",
          "occupation", "job work profession",
          "birthday", "birth date born dob",
          "allergy", "allergic",
          "salary", "earn income wage");

  /** The question word that each key does not answer. */
  private static final Map<String, String> NO_ANSWER_TO =
      Map.of("occupation", "where ", "birthday", "where ", "birthplace", "when ");

  /** The topic that names every allergy, whoever has it. */
  static final String ALLERGIES = "any allergy";

  private static final Set<Long> ALLERGY =
      Words.termsOf("allergy allergic").boxed().collect(toSet());

  /** Words that match more sentences, or facts, than this may not be about one thing. */
  static final int FEW_SENTENCES = 6;

  static final int FEW_FACTS = 3;

  /** A reply of at most this length is nothing but the answer to its question. */
  private static final int REPLY_CHARS = 100;

  /**
   * What a topic matches.
   *
   * @param terms those by which the topic is known within a sentence
   * @param force how surely this is what the words mean
   */
  record Matched(
      List<FactHistory> facts, List<UserPassage> sentences, Set<Long> terms, Force force) {
    /** Returns what is matched outside of allergies. It is in doubt if that is not all. */
    Matched besideAllergies() {
      List<FactHistory> otherFacts =
          facts.stream().filter(life -> !FactMentions.isAllergy(life.changes().get(0))).toList();
      List<UserPassage> others =
          sentences.stream()
              .filter(one -> !Cue.ALLERGY.isIn(one.text()) || hasBesideAllergy(one.text(), terms))
              .toList();
      boolean isAll = otherFacts.equals(facts) && others.equals(sentences);
      return new Matched(
          otherFacts, others, terms, isAll || force == Force.FAINT ? force : Force.POSSIBLE);
    }

    boolean isEmpty() {
      return facts.isEmpty() && sentences.isEmpty();
    }
  }

  /**
   * Takes what finds the sentences that are like a topic in meaning, or null to need all its words.
   */
  Matched find(String topic, @Nullable Function<String, List<UserPassage>> nearest) {
    Set<Long> terms = termsOf(topic);
    Companions companions = companions();
    List<FactHistory> facts = terms.isEmpty() ? List.of() : factsOn(topic, terms, companions);
    long current = facts.stream().filter(life -> life.ending() == null).count();
    if (!facts.isEmpty()) {
      // If only replaced values are meant, the other sentences on the topic tell of the current
      // one.
      List<UserPassage> others =
          current == 0 ? List.of() : sentencesOn(topic, terms, facts, companions);
      return new Matched(
          facts, others, specific(terms), current <= FEW_FACTS ? Force.PLAIN : Force.POSSIBLE);
    }
    List<UserPassage> found =
        terms.isEmpty() ? List.of() : sentencesOn(topic, terms, facts, companions);
    if (!found.stream().allMatch(one -> onlyAsks(one, terms))) {
      return new Matched(
          facts,
          found,
          specific(terms),
          found.size() <= FEW_SENTENCES ? Force.OF_FACT : Force.POSSIBLE);
    }
    return nearest == null
        ? new Matched(facts, List.of(), terms, Force.FAINT)
        : new Guess(this, companions, topic, terms).find(nearest);
  }

  /** Returns the facts that a question asked for and its answer gave. */
  List<FactHistory> recitedFor(Episode question) {
    Set<Long> terms = termsOf(question.text());
    boolean asksForAll = terms.isEmpty() && Cue.ABOUT_MEMORY.isIn(question.text());
    List<Episode> turn = state.episodes().turn(question.scope(), question.turnId());
    return facts()
        .filter(life -> asksForAll || !Collections.disjoint(termsOf(life.fact(), true), terms))
        .filter(
            life ->
                turn.stream()
                    .filter(one -> one.role() == Role.ASSISTANT)
                    .anyMatch(FactMentions.of(life.changes().subList(0, 1), state)::areIn))
        .toList();
  }

  Stream<Episode> episodes() {
    return state.episodes().byPlace().values().stream().filter(one -> asker.reaches(one, state));
  }

  Stream<FactHistory> facts() {
    return state.facts().lives().stream().filter(life -> !reachedOf(life).isEmpty());
  }

  List<FactChange> reachedOf(FactHistory life) {
    return isCorrected(life)
        ? life.changes()
        : life.changes().stream().filter(change -> asker.reaches(change, state)).toList();
  }

  static Set<Long> termsOf(String topic) {
    String words =
        topic.replaceAll("(?i)(e-?mail) address", "$1").replaceAll("(?i)for a living", "job");
    return Words.of(words).stream()
        .filter(RequestWording::namesTopic)
        .map(Word::term)
        .collect(toSet());
  }

  /** Returns whether some words speak of an allergy that a text tells, or of what it is to. */
  static boolean namesAllergyIn(String text, String words) {
    Set<Long> terms = termsOf(words);
    return Cue.ALLERGY_TOLD
        .matcher(text)
        .results()
        .anyMatch(
            told -> Cue.ALLERGY.isIn(words) || !Collections.disjoint(termsOf(told.group()), terms));
  }

  private List<FactHistory> factsOn(String topic, Set<Long> terms, Companions companions) {
    List<FactHistory> matching =
        facts()
            .filter(life -> termsOf(life.fact(), true).containsAll(terms))
            .filter(
                life ->
                    companions.writesNamesOf(topic, life.fact().text())
                        && !asksOtherwise(topic, life.fact()))
            .toList();
    // "My phone number" is not the sister's, and "my sister" is all that is known of her.
    List<FactHistory> own =
        matching.stream().filter(life -> life.fact().subject().equals(SemanticFact.USER)).toList();
    List<FactHistory> byKey =
        own.stream().filter(life -> termsOf(life.fact(), false).containsAll(terms)).toList();
    boolean namesOther =
        topic.strip().equals(ALLERGIES)
            || matching.stream()
                .anyMatch(
                    life ->
                        !own.contains(life)
                            && !Collections.disjoint(terms, subjectOf(life.fact())));
    List<FactHistory> meant =
        namesOther ? matching : byKey.isEmpty() || Cue.OF_SOMETHING.isIn(topic) ? own : byKey;
    List<FactHistory> ended = meant.stream().filter(life -> life.ending() != null).toList();
    return Cue.EARLIER_VALUE.isIn(topic) && !ended.isEmpty() ? ended : meant;
  }

  /**
   * "My phone number" is no other phone's, but "diabetes" and a dog's name are the same anywhere.
   */
  private List<UserPassage> sentencesOn(
      String topic, Set<Long> terms, List<FactHistory> facts, Companions companions) {
    String named = topic.replaceFirst("(?i)^.*\\babout ", "").strip();
    boolean namesValue =
        (Cue.OF_SOMETHING.isIn(topic) && !Cue.OWN.is(named))
            || facts.stream()
                .allMatch(
                    life ->
                        Mentions.tellingTerms(life.fact().value()).containsAll(terms)
                            || Collections.disjoint(termsOf(life.fact(), false), terms));
    List<String> names =
        facts.stream().flatMap(life -> FactMentions.nameIn(life.fact().value()).stream()).toList();
    Mentions phrases =
        new Mentions(
            Stream.concat(
                    Stream.of(named).filter(Cue.OWN::is).map(Mentions::phrase),
                    names.stream().map(FactMentions::asName))
                .toList(),
            Set.of());
    boolean isOwn =
        !facts.isEmpty()
            && Cue.FIRST_PERSON.isIn(named)
            && facts.stream().allMatch(life -> FactMentions.isOfUserAlone(life.changes().get(0)));
    Stream<UserPassage> told =
        sentencesNear(topic + " " + String.join(" ", names))
            .filter(one -> companions.writesNamesOf(topic, one.text()))
            .filter(
                one ->
                    (namesValue
                            && companions.termsIn(one.text()).containsAll(terms)
                            && !companions.isOfAnother(topic, one.text())
                            && !(isOwn && Cue.OF_ANOTHER.isIn(one.text())))
                        || phrases.areIn(one.text()));
    return Stream.concat(told, repliesAbout(topic, terms)).distinct().toList();
  }

  /** "Where I was born" is not the birthday, though both have the word. */
  private static boolean asksOtherwise(String topic, Fact fact) {
    return Optional.ofNullable(NO_ANSWER_TO.get(fact.key()))
        .filter(topic.strip().toLowerCase(Locale.ROOT)::startsWith)
        .isPresent();
  }

  private Companions companions() {
    return new Companions(
        facts()
            .map(life -> life.fact().value())
            .filter(value -> FactMentions.nameIn(value).isPresent())
            .toList());
  }

  /** An earlier request for the same matter is no memory of it. */
  static boolean onlyAsks(UserPassage sentence, Set<Long> terms) {
    return RequestWording.in(sentence.text())
        .filter(request -> request.target() == RequestWording.Target.TOPIC)
        .filter(
            request ->
                Collections.disjoint(termsOf(sentence.text().replace(request.topic(), " ")), terms))
        .isPresent();
  }

  /** Returns the short replies to a question such as "What is your phone number?". */
  private Stream<UserPassage> repliesAbout(String topic, Set<Long> terms) {
    Predicate<String> mayHold = Mentions.mayHoldAny(topic);
    return episodes()
        .filter(
            one ->
                one.role() == Role.USER
                    && one.text().length() <= REPLY_CHARS
                    && Cue.OWN.is(topic.strip()))
        .filter(
            reply ->
                Stream.ofNullable(
                        state.episodes().conversation(reply.scope()).lowerEntry(reply.place()))
                    .map(Map.Entry::getValue)
                    .filter(
                        before ->
                            before.role() == Role.ASSISTANT
                                && before.text().endsWith("?")
                                && mayHold.test(before.text()))
                    .flatMap(
                        before ->
                            Mentions.sentencesOf(before.text()).stream()
                                .reduce((earlier, later) -> later)
                                .stream())
                    .anyMatch(
                        question ->
                            Mentions.tellingTerms(question).containsAll(terms)
                                && RequestWording.in(question).isEmpty()))
        .map(reply -> new UserPassage(reply, reply.text()));
  }

  /** Returns whether a clause that tells of no allergy has one of some terms. */
  static boolean hasBesideAllergy(String sentence, Set<Long> terms) {
    return Mentions.clausesOf(sentence).stream()
        .anyMatch(
            clause ->
                !Cue.ALLERGY.isIn(clause)
                    && !Collections.disjoint(Mentions.tellingTerms(clause), terms));
  }

  /** Returns the user's sentences that may have one of some words. */
  Stream<UserPassage> sentencesNear(String words) {
    return sentencesWhere(Mentions.mayHoldAny(words));
  }

  Stream<UserPassage> sentencesWhere(Predicate<String> mayHold) {
    return episodes()
        .filter(one -> (one.role() == Role.USER || one.isNote()) && mayHold.test(one.text()))
        .flatMap(
            one ->
                Mentions.sentencesOf(one.text()).stream()
                    .filter(mayHold)
                    .map(text -> new UserPassage(one, text)));
  }

  /**
   * A value that was set by hand in place of the user's own is still theirs, unless it is locked.
   */
  private boolean isCorrected(FactHistory life) {
    return !state.facts().hasLock(life.fact().key())
        && state.facts().lives(FactKey.of(life.changes().get(0))).stream()
            .filter(life::corrects)
            .anyMatch(old -> !reachedOf(old).isEmpty());
  }

  /** "My sesame allergy" is no other allergy. */
  static Set<Long> specific(Set<Long> terms) {
    return ALLERGY.containsAll(terms)
        ? terms
        : terms.stream().filter(term -> !ALLERGY.contains(term)).collect(toSet());
  }

  private static Set<Long> termsOf(Fact fact, boolean withValue) {
    String name = FactMentions.addressIn(fact.value()).isPresent() ? "address" : fact.key();
    String key = name.replace('_', ' ') + " " + KEY_WORDS.getOrDefault(name, "");
    return Mentions.tellingTerms(withValue ? fact.text() + " " + fact.value() + " " + key : key);
  }

  /** Returns a subject with the relation that its sentence gives, as in "The user's sister Mia". */
  private static Set<Long> subjectOf(Fact fact) {
    int end = Math.max(0, fact.text().indexOf(fact.subject()));
    return Mentions.tellingTerms(fact.text().substring(0, end) + fact.subject());
  }
}
