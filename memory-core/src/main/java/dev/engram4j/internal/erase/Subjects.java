package dev.engram4j.internal.erase;

import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.Forgetting;
import dev.engram4j.Role;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.Sentence;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Selects what a request to forget is about, sentence by sentence. Not thread-safe. */
final class Subjects {
  private static final Pattern AND = Pattern.compile("(?i),| (?:and|or|&|plus) ");

  /** An answer's sentence with this share of a sentence's words repeats it. */
  private static final double REPEATED_SHARE = 0.5;

  /** Past this many things to look for in every answer, the topic's own words must do. */
  private static final int MOST_REPEATS = 50;

  /** A number that is no day, year or round figure is seldom about anything else. */
  private static final Pattern TELLING_NUMBER =
      Pattern.compile("\\d[\\d.,]{4,}|(?!19|20)(?:\\d{2,3}|[4-9])[1-46-9]");

  /** So is a word of this length. */
  private static final int TELLING_CHARS = 5;

  /** Within its own conversation, so is a round figure. */
  private static final Pattern FIGURE = Pattern.compile("(?!(?:19|20)\\d\\d$)\\d{3,}");

  private static final int COURTESY_WORDS = 5;

  private final OwnerState state;
  private final Asker asker;
  private final Topics topics;
  private final Selection selection;
  private final SentenceParts parts;
  private final List<Mentions.Spotter> repeats = new ArrayList<>();
  private final Set<Long> hints = new HashSet<>();

  /** What the request excepts. */
  private Selection spared = new Selection(Fate.TIDY);

  private boolean needsSearch = true;

  Subjects(OwnerState state, Asker asker, Selection selection) {
    this.state = state;
    this.asker = asker;
    this.topics = new Topics(state, asker);
    this.selection = selection;
    this.parts = new SentenceParts(state, selection);
  }

  /**
   * Adds what a request names, and returns how surely that is what it means.
   *
   * @param nearest see {@link Topics#find}
   */
  Force add(RequestWording wording, @Nullable Function<String, List<UserPassage>> nearest) {
    Subjects excepted = new Subjects(state, asker, spared);
    AND.splitAsStream(wording.excepted()).forEach(topic -> excepted.addTopic(topic, nearest));
    return switch (wording.target()) {
      case THIS_MESSAGE -> Force.PLAIN;
      case PREVIOUS_MESSAGE -> {
        addTopic(wording.topic(), nearest);
        yield selection.isEmpty() ? addPrevious(wording.topic().isEmpty()) : Force.POSSIBLE;
      }
      case TOPIC ->
          AND
              .splitAsStream(wording.topic())
              .map(topic -> addTopic(topic, nearest))
              .toList()
              .stream()
              .min(naturalOrder())
              .orElse(Force.FAINT);
      case CONVERSATION ->
          addAll(one -> one.scope().conversation().equals(asker.scope().conversation()));
      case EVERYTHING ->
          wording.topic().isEmpty() ? addEverything() : addAll(saidOn(wording.topic()));
    };
  }

  /** Takes some words, and their whole message if nothing else in it tells anything. */
  void add(UserPassage passage) {
    Episode source = passage.source();
    String words = passage.text();
    if (spared.has(source) && !spared.textLeft(source).contains(words)) {
      return;
    }
    selection.mask(source, text -> Mentions.cut(text, words));
    if (Mentions.tellingTerms(selection.textLeft(source)).isEmpty()) {
      selection.add(List.of(source));
    }
    hints.addAll(Topics.termsOf(words));
    // A fact is found by its value, and the rest of its sentence fits any other value too.
    if (repeats.size() < MOST_REPEATS && parts.factsIn(source, words).findAny().isEmpty()) {
      Mentions.sentencesOf(words).stream()
          .filter(
              sentence ->
                  Mentions.tellingTerms(sentence).size() > 1
                      || written(sentence, word -> isLong(word) && !word.is(Trait.STOP))
                          .findAny()
                          .isPresent())
          .forEach(
              sentence ->
                  repeats.add(
                      Mentions.sentencesWith(
                          sentence, word -> !word.is(Trait.STOP), REPEATED_SHARE)));
      repeats.add(Mentions.numbersOf(words));
      written(
              words,
              word ->
                  word.is(Trait.CODE)
                      || TELLING_NUMBER.matcher(words).region(word.start(), word.end()).matches())
          .forEach(code -> repeats.add(Mentions.phrase(code)));
      written(words, word -> FIGURE.matcher(words).region(word.start(), word.end()).matches())
          .forEach(figure -> repeats.add(Mentions.phrase(figure).where(inConversationOf(source))));
    }
  }

  /**
   * Returns the selection, which says where its copies are. Only the assistant repeats a sentence.
   */
  Selection selection() {
    if (needsSearch) {
      selection.mentions =
          new Mentions(
              repeats.stream()
                  .map(spotter -> spotter.where(text -> text.role() != Role.USER))
                  .toList(),
              hints);
      selection.searched = episode -> asker.reaches(episode, state) && !spared.has(episode);
    }
    return selection;
  }

  private Predicate<Mentions.Text> inConversationOf(Episode source) {
    Set<String> turns =
        state.episodes().conversation(source.scope()).values().stream()
            .map(Episode::turnId)
            .collect(toSet());
    return text -> turns.contains(text.turnId());
  }

  private Force addEverything() {
    needsSearch = false;
    addAll(any -> true);
    topics
        .facts()
        .forEach(
            life ->
                selection.add(
                    topics.reachedOf(life).stream()
                        .filter(change -> !spared.has(change))
                        .toList()));
    // A request that is stored late leaves the windows of later turns to lose only what it takes.
    state.windows().conversations().stream()
        .filter(window -> asker.reaches(window) && !asker.isInSharedSpace())
        .filter(
            window ->
                state.episodes().conversation(window).values().stream().allMatch(selection::has))
        .forEach(selection.windows::add);
    return Force.POSSIBLE;
  }

  private Predicate<Episode> saidOn(String words) {
    Map<ZoneId, List<NamedDays>> named = new HashMap<>();
    return episode -> {
      LocalDate day = LocalDate.ofInstant(episode.time(), episode.zone());
      return named
          .computeIfAbsent(
              episode.zone(),
              zone -> ParsedMessage.of(words).days(LocalDate.ofInstant(asker.time(), zone)))
          .stream()
          .anyMatch(days -> !day.isBefore(days.first()) && !day.isAfter(days.last()));
    };
  }

  private Force addAll(Predicate<Episode> within) {
    for (Episode episode : topics.episodes().filter(within).toList()) {
      if (spared.has(episode)) {
        Mentions.sentencesOf(spared.textLeft(episode)).stream()
            .flatMap(
                sentence -> Stream.of(sentence.split(Pattern.quote(Forgetting.PLACEHOLDER), -1)))
            .filter(rest -> !Mentions.tellingTerms(rest).isEmpty())
            .forEach(rest -> add(new UserPassage(episode, rest.strip())));
      } else {
        selection.add(List.of(episode));
      }
    }
    return Force.POSSIBLE;
  }

  /**
   * Takes the asker's last message in this conversation or, if it has none and that is allowed, in
   * any. There, or past a mere "thanks", it is less sure.
   */
  private Force addPrevious(boolean inAny) {
    Predicate<Episode> isOwn = one -> one.role() == Role.USER && asker.reaches(one, state);
    List<Episode> said =
        SortedMaps.values(state.said().conversation(asker.scope()).descendingMap())
            .filter(isOwn)
            .limit(3)
            .toList();
    boolean isHere = !said.isEmpty();
    if (!isHere && inAny) {
      said =
          SortedMaps.values(state.said().byPlace().descendingMap()).filter(isOwn).limit(3).toList();
    }
    List<Episode> telling = said.stream().dropWhile(one -> isCourtesy(one.text())).toList();
    Optional<Episode> last =
        telling.stream().findFirst().flatMap(one -> state.episodes().byId(one.id()));
    last.ifPresent(this::addRecited);
    boolean isSure = isHere && telling.size() == said.size() && selection.isEmpty();
    last.ifPresent(one -> add(new UserPassage(one, one.text())));
    return isSure ? Force.PLAIN : Force.POSSIBLE;
  }

  /** After "What is my phone number?", "that" is also the memory which answered it. */
  private void addRecited(Episode question) {
    String text = question.text();
    if (!Cue.FIRST_PERSON.isIn(text) && !Cue.ABOUT_MEMORY.isIn(text)) {
      return;
    }
    if (ParsedMessage.of(text).sentences().stream().allMatch(Sentence::asks)) {
      addFacts(topics.recitedFor(question), Set.of(), /* sparesAllergy= */ false);
      if (Cue.ABOUT_MEMORY.isIn(text)) {
        addTopic(text, null);
      }
    }
  }

  private Force addTopic(String topic, @Nullable Function<String, List<UserPassage>> nearest) {
    if (Topics.termsOf(topic).isEmpty() && !Cue.OF_SOMETHING.isIn(topic)) {
      return Force.PLAIN;
    }
    Topics.Matched all = topics.find(topic, nearest);
    // Words that name something else as well are not taken to mean an allergy.
    Topics.Matched beside = all.besideAllergies();
    boolean sparesAllergy = !Cue.ALLERGY.isIn(topic) && !beside.isEmpty();
    Topics.Matched found = sparesAllergy ? beside : all;
    addFacts(found.facts(), found.terms(), sparesAllergy);
    found.sentences().forEach(sentence -> addSentence(sentence, found.terms(), sparesAllergy));
    if (found.force() != Force.FAINT) {
      String values = found.facts().stream().map(life -> life.fact().value()).collect(joining(" "));
      Set<Long> telling = found.facts().isEmpty() ? found.terms() : Mentions.tellingTerms(values);
      written(topic, word -> isLong(word) && telling.contains(word.term()))
          .forEach(word -> repeats.add(Mentions.sentencesWith("your " + word, any -> true, 1)));
      if (found.facts().isEmpty()) {
        repeats.add(Mentions.sentencesWith(topic, RequestWording::namesTopic, 1));
      }
    }
    return found.force();
  }

  /** Takes facts with their sentences. */
  private void addFacts(List<FactHistory> chosen, Set<Long> terms, boolean sparesAllergy) {
    List<FactChange> changes =
        chosen.stream().flatMap(life -> changesOf(life, terms)).distinct().toList();
    selection.add(changes);
    for (FactChange change : changes) {
      Optional.ofNullable(change.episodeId())
          .flatMap(state.episodes()::byId)
          .ifPresent(source -> addStatement(change, source, sparesAllergy));
    }
  }

  /** Of a list only the item goes, since the others need the words before them. */
  private void addStatement(FactChange fact, Episode source, boolean sparesAllergy) {
    String sentence = FactMentions.sentenceOf(fact, source);
    Mentions value = Mentions.of(Mentions.phrase(fact.value()));
    boolean isInList =
        value.areIn(sentence)
            && parts
                .factsIn(source, sentence)
                .anyMatch(
                    other -> !selection.has(other) && FactKey.of(other).equals(FactKey.of(fact)));
    if (isInList) {
      selection.mask(source, text -> value.mask(text, source.role(), source.turnId()));
    } else {
      addSentence(
          new UserPassage(source, sentence),
          Mentions.tellingTerms(fact.value().replace(" named ", " ")),
          sparesAllergy);
    }
  }

  /** Unless a fact is named by its value, the values before it go too. */
  private Stream<FactChange> changesOf(FactHistory chosen, Set<Long> terms) {
    Set<Long> value = Mentions.tellingTerms(chosen.fact().value());
    return Selections.withReplaced(state, chosen).stream()
        .filter(
            life ->
                Collections.disjoint(terms, value)
                    || Mentions.tellingTerms(life.fact().value()).equals(value))
        .flatMap(life -> topics.reachedOf(life).stream())
        .filter(change -> !spared.has(change));
  }

  /**
   * Takes the clauses of a sentence that are meant, or else all of it with those that go on about
   * it.
   */
  private void addSentence(UserPassage whole, Set<Long> terms, boolean sparesAllergy) {
    Episode source = whole.source();
    UserPassage sentence = new UserPassage(source, parts.withoutIntroduction(whole, terms));
    List<String> clauses =
        parts.clausesMeant(sentence, !sentence.equals(whole), terms, sparesAllergy);
    if (!clauses.isEmpty()) {
      clauses.forEach(clause -> add(new UserPassage(source, clause)));
      return;
    }
    add(sentence);
    Mentions.sentencesOf(source.text()).stream()
        .dropWhile(one -> !one.contains(sentence.text()))
        .skip(1)
        .takeWhile(
            next ->
                Words.of(next).stream().limit(3).anyMatch(word -> word.is(Trait.POINTER))
                    && !parts.holdsOther(source, next))
        .forEach(next -> add(new UserPassage(source, next)));
    SortedMaps.values(state.episodes().conversation(source.scope()).tailMap(source.place(), false))
        .filter(next -> next.role() == Role.USER)
        .takeWhile(next -> selection.left(source).isEmpty() && isOfSamePerson(next.text()))
        .filter(next -> asker.reaches(next, state) && !parts.holdsOther(next, next.text()))
        .forEach(next -> add(new UserPassage(next, next.text())));
  }

  /** Returns whether a message goes on about a "he" or a "she" before it names anything new. */
  private static boolean isOfSamePerson(String text) {
    Matcher pronoun = Cue.OF_THE_SAME_PERSON.matcher(text);
    return pronoun.find() && Topics.termsOf(text.substring(0, pronoun.start())).isEmpty();
  }

  static boolean isCourtesy(String text) {
    List<Word> words = Words.of(text);
    return !words.isEmpty()
        && words.size() <= COURTESY_WORDS
        && words.get(0).is(Trait.ASSENT)
        && !Cue.FIRST_PERSON.isIn(text);
  }

  private static boolean isLong(Word word) {
    return word.end() - word.start() >= TELLING_CHARS;
  }

  private static Stream<String> written(String text, Predicate<Word> chosen) {
    return Mentions.wordsOf(text).stream()
        .filter(chosen)
        .map(word -> text.substring(word.start(), word.end()));
  }
}
