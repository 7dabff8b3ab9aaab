package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects what a request to forget is about, among all that its asker can reach. */
final class Subjects {
  /** What users call the keys of the local extractor. */
  private static final Map<String, String> KEY_WORDS =
      Map.of(
          "location", "address home city town live living based",
          "address", "home live living street",
          "email", "email mail",
          "phone", "phone telephone mobile cell number",
          "employer", "job work company workplace",
          "occupation", "job work profession living",
          "birthday", "birth date born dob",
          "age", "old",
          "allergy", "allergic");

  private static final Pattern AND = Pattern.compile("(?i),| (?:and|or|&|plus) ");
  private static final Pattern CLAUSE_END =
      Pattern.compile("(?i)[,;]? (?:and|but|also|plus|btw) |[,;] | [-–—] ");

  /** Words that match more sentences, or facts, than this may not be about one thing. */
  private static final int FEW_SENTENCES = 6;

  private static final int FEW_FACTS = 3;

  /** An answer's sentence with this share of a sentence's words repeats it. */
  private static final double REPEATED_SHARE = 0.5;

  /** Past this many things to look for in every answer, the topic's own words must do. */
  private static final int MOST_REPEATS = 50;

  private final OwnerState state;
  private final Asker asker;
  private final Selection selection;
  private final List<Mentions.Spotter> repeats = new ArrayList<>();
  private final Set<Long> hints = new HashSet<>();
  private boolean isOfEverything;

  Subjects(OwnerState state, Asker asker, Selection selection) {
    this.state = state;
    this.asker = asker;
    this.selection = selection;
  }

  boolean isEmpty() {
    return selection.items.isEmpty();
  }

  void everything() {
    selection.add(episodes().toList());
    facts().forEach(this::add);
    isOfEverything = true;
    // A request that is stored late leaves the windows of later turns to lose only what it takes.
    state.windows().conversations().stream()
        .filter(window -> asker.reaches(window) && !asker.isInSharedSpace())
        .filter(
            window ->
                state.episodes().conversation(window).values().stream().allMatch(selection::has))
        .forEach(selection.windows::add);
  }

  /**
   * Takes the asker's last message in this conversation or, if it has none and that is allowed, in
   * any.
   */
  void previous(boolean inAny) {
    Supplier<Stream<Episode>> said =
        () ->
            SortedMaps.values(state.said().byPlace().descendingMap())
                .filter(one -> one.role() == Role.USER && asker.reaches(one, state));
    said.get()
        .filter(one -> one.scope().conversation().equals(asker.scope().conversation()))
        .findFirst()
        .or(() -> said.get().findFirst().filter(any -> inAny))
        .flatMap(last -> state.episodes().byId(last.id()))
        .ifPresent(last -> add(new UserPassage(last, last.text())));
  }

  /**
   * Takes what some words name, and returns how surely that is what they mean.
   *
   * @param nearest the sentences that are like a topic in meaning, or null to go by all its words
   */
  Force topics(List<String> topics, @Nullable Function<String, List<UserPassage>> nearest) {
    Force least = Force.PLAIN;
    for (String topic : topics) {
      Set<Long> terms = termsOf(topic);
      if (!terms.isEmpty() || Cue.OF_SOMETHING.isIn(topic)) {
        Force force = terms.isEmpty() ? Force.FAINT : exactly(topic, terms);
        if (force == Force.FAINT && nearest != null) {
          loosely(topic, terms, nearest.apply(topic.strip()));
        }
        least = Collections.min(List.of(least, force));
      }
    }
    return least;
  }

  /** Takes some words, and their whole message if nothing else in it tells anything. */
  void add(UserPassage passage) {
    Episode source = passage.source();
    selection.mask(source, text -> Mentions.cut(text, passage.text()));
    if (Mentions.tellingTerms(selection.textLeft(source)).isEmpty()) {
      selection.add(List.of(source));
    }
    hints.addAll(termsOf(passage.text()));
    if (repeats.size() > MOST_REPEATS) {
      return;
    }
    for (String sentence : Mentions.sentencesOf(passage.text())) {
      if (Mentions.tellingTerms(sentence).size() > 1) {
        repeats.add(Mentions.sentencesWith(sentence, word -> !word.is(Trait.STOP), REPEATED_SHARE));
      }
    }
    repeats.add(Mentions.numbersOf(passage.text()));
    for (Word word : Mentions.wordsOf(passage.text())) {
      if (word.is(Trait.CODE)
          || (word.is(Trait.NUMBER)
              && word.end() - word.start() > 4
              && Character.isDigit(passage.text().charAt(word.start())))) {
        repeats.add(Mentions.phrase(passage.text().substring(word.start(), word.end())));
      }
    }
  }

  Selection withCopies() {
    return Copies.add(state, selection());
  }

  /**
   * Returns the selection, which says where its copies are. Only the assistant repeats a sentence.
   */
  Selection selection() {
    if (!isOfEverything) {
      List<Mentions.Spotter> inAnswers =
          repeats.stream().map(spotter -> spotter.where(text -> text.role() != Role.USER)).toList();
      selection.mentions = new Mentions(inAnswers, hints);
      selection.searched = episode -> asker.reaches(episode, state);
    }
    return selection;
  }

  static List<String> clausesOf(String sentence) {
    return List.of(CLAUSE_END.split(sentence, -1));
  }

  static List<String> split(String words) {
    return List.of(AND.split(words, -1));
  }

  static Set<Long> termsOf(String topic) {
    String words = topic.replaceAll("(?i)(e-?mail) address", "$1");
    return Words.of(words).stream()
        .filter(RequestWording::namesTopic)
        .map(Word::term)
        .collect(toSet());
  }

  private Force exactly(String topic, Set<Long> terms) {
    List<FactHistory> facts = factsOn(terms, Cue.EARLIER_VALUE.isIn(topic));
    facts.forEach(this::add);
    if (!facts.isEmpty() && facts.stream().allMatch(life -> life.ending() != null)) {
      return Force.PLAIN; // The other sentences on the topic tell of the current value.
    }
    // "My phone number" is no other phone's, but "diabetes" and a dog's name are the same anywhere.
    boolean namesValue =
        facts.stream()
            .allMatch(life -> Mentions.tellingTerms(life.fact().value()).containsAll(terms));
    List<String> names =
        Stream.concat(
                Stream.of(topic).filter(Cue.OWN::is),
                facts.stream().flatMap(life -> FactMentions.nameIn(life.fact().value()).stream()))
            .toList();
    Mentions named = new Mentions(names.stream().map(Mentions::phrase).toList(), Set.of());
    List<UserPassage> found =
        sentencesNear(topic + " " + String.join(" ", names))
            .filter(
                one ->
                    (namesValue && Mentions.tellingTerms(one.text()).containsAll(terms))
                        || named.areIn(one.text()))
            .toList();
    found.forEach(sentence -> addSentence(sentence, terms));
    if (facts.isEmpty() && !found.isEmpty()) {
      repeats.add(Mentions.sentencesWith(topic, RequestWording::namesTopic, 1));
      return found.size() <= FEW_SENTENCES ? Force.OF_FACT : Force.POSSIBLE;
    }
    long current = facts.stream().filter(life -> life.ending() == null).count();
    return facts.isEmpty() ? Force.FAINT : current <= FEW_FACTS ? Force.PLAIN : Force.POSSIBLE;
  }

  /** Takes what has the most of the words, unless they are too common, and what means the same. */
  private void loosely(String topic, Set<Long> terms, List<UserPassage> nearest) {
    String words =
        KEY_WORDS.entrySet().stream()
            .filter(key -> terms.containsAll(Mentions.tellingTerms(key.getKey())))
            .map(Map.Entry::getValue)
            .collect(joining(" ", topic + " ", ""));
    Set<Long> alike = termsOf(words);
    List<UserPassage> sentences = sentencesNear(words).toList();
    ToLongFunction<String> shared =
        text -> Mentions.tellingTerms(text).stream().filter(alike::contains).count();
    long most = sentences.stream().map(UserPassage::text).mapToLong(shared).max().orElse(0);
    List<UserPassage> best =
        sentences.stream()
            .filter(one -> most > 0 && shared.applyAsLong(one.text()) == most)
            .toList();
    List<UserPassage> near =
        nearest.stream()
            .filter(
                one ->
                    selection.left(one.source()).isPresent()
                        && state.holds(one.source().serial())
                        && asker.reaches(one.source(), state))
            .toList();
    boolean areTelling =
        !best.isEmpty()
            && best.size() <= FEW_SENTENCES
            && (2 * most > terms.size() || near.isEmpty() || !Collections.disjoint(best, near));
    (areTelling ? best : near).forEach(sentence -> addSentence(sentence, terms));
  }

  private List<FactHistory> factsOn(Set<Long> terms, boolean meansEarlier) {
    List<FactHistory> matching =
        facts().filter(life -> termsOf(life.fact(), true).containsAll(terms)).toList();
    // "My phone number" is not the sister's, and "my sister" is all that is known of her.
    List<FactHistory> own =
        matching.stream().filter(life -> life.fact().subject().equals(SemanticFact.USER)).toList();
    List<FactHistory> byKey =
        own.stream().filter(life -> termsOf(life.fact(), false).containsAll(terms)).toList();
    boolean namesOther =
        matching.stream()
            .anyMatch(
                life ->
                    !own.contains(life) && !Collections.disjoint(terms, subjectOf(life.fact())));
    List<FactHistory> meant = namesOther ? matching : byKey.isEmpty() ? own : byKey;
    List<FactHistory> ended = meant.stream().filter(life -> life.ending() != null).toList();
    return meansEarlier && !ended.isEmpty() ? ended : meant;
  }

  private void add(FactHistory chosen) {
    for (FactHistory life : Selections.withReplaced(state, chosen)) {
      List<FactChange> changes =
          life.changes().stream()
              .filter(change -> asker.reaches(change, state) || isCorrected(life))
              .toList();
      selection.add(changes);
      for (FactChange change : changes) {
        Optional.ofNullable(change.episodeId())
            .flatMap(state.episodes()::byId)
            .filter(source -> selection.left(source).isPresent())
            .ifPresent(
                source ->
                    addSentence(
                        new UserPassage(source, FactMentions.sentenceOf(change, source)),
                        Mentions.tellingTerms(change.value())));
      }
    }
  }

  /**
   * Takes a sentence with those that go on about it. If it also holds an allergy or another fact,
   * only its clauses with some of the terms go.
   */
  private void addSentence(UserPassage sentence, Set<Long> terms) {
    Episode source = sentence.source();
    List<String> all = Mentions.sentencesOf(source.text());
    List<String> clauses = clausesOf(sentence.text());
    List<String> meant =
        clauses.stream()
            .filter(one -> !Collections.disjoint(Mentions.tellingTerms(one), terms))
            .toList();
    if (!meant.isEmpty()
        && clauses.stream().anyMatch(one -> !meant.contains(one) && holdsOther(source, one))) {
      meant.forEach(clause -> add(new UserPassage(source, clause)));
      return;
    }
    add(sentence);
    all.stream()
        .dropWhile(one -> !one.contains(sentence.text()))
        .skip(1)
        .takeWhile(
            next ->
                Words.of(next).stream().limit(3).anyMatch(word -> word.is(Trait.POINTER))
                    && !holdsOther(source, next))
        .forEach(next -> add(new UserPassage(source, next)));
  }

  private boolean holdsOther(Episode source, String words) {
    Set<Long> terms = Mentions.tellingTerms(words);
    return Cue.ALLERGY.isIn(words)
        || state.sources().statedIn(source).stream()
            .anyMatch(
                other ->
                    !selection.has(other)
                        && !Collections.disjoint(terms, Mentions.tellingTerms(other.value())));
  }

  /** Returns the user's sentences that may have one of some words. */
  private Stream<UserPassage> sentencesNear(String words) {
    List<String> beginnings = Mentions.beginningsOf(words, RequestWording::namesTopic);
    Predicate<String> mayHold =
        text -> Mentions.Text.of(text, Role.USER, "").mayHold(beginnings, 1);
    return episodes()
        .filter(one -> (one.role() == Role.USER || one.isNote()) && mayHold.test(one.text()))
        .flatMap(
            one ->
                Mentions.sentencesOf(one.text()).stream()
                    .filter(mayHold)
                    .map(text -> new UserPassage(one, text)));
  }

  private Stream<Episode> episodes() {
    return state.episodes().byPlace().values().stream().filter(one -> asker.reaches(one, state));
  }

  private Stream<FactHistory> facts() {
    return state.facts().lives().stream()
        .filter(
            life ->
                isCorrected(life)
                    || life.changes().stream().anyMatch(change -> asker.reaches(change, state)));
  }

  /**
   * A value that was set by hand in place of the user's own is still theirs, unless it is locked.
   */
  private boolean isCorrected(FactHistory life) {
    return !state.facts().hasLock(life.fact().key())
        && state.facts().lives(FactKey.of(life.changes().get(0))).stream()
            .filter(life::corrects)
            .anyMatch(old -> asker.reaches(old.changes().get(0), state) || isCorrected(old));
  }

  private static Set<Long> termsOf(Fact fact, boolean withValue) {
    String key = fact.key().replace('_', ' ') + " " + KEY_WORDS.getOrDefault(fact.key(), "");
    return Mentions.tellingTerms(withValue ? fact.text() + " " + fact.value() + " " + key : key);
  }

  /** Returns a subject with the relation that its sentence gives, as in "The user's sister Mia". */
  private static Set<Long> subjectOf(Fact fact) {
    int end = Math.max(0, fact.text().indexOf(fact.subject()));
    return Mentions.tellingTerms(fact.text().substring(0, end) + fact.subject());
  }
}
