package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.agent.Scratchpads;
import dev.engram4j.internal.journal.EpisodeLog;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.internal.support.SortedMaps;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Adds to a selection the memories that repeat it or rest on it. Windows change with every turn, so
 * {@link WindowCopies} finds theirs only when the selection is applied.
 */
final class Copies {
  private final OwnerState state;
  private final Selection selection;

  private Copies(OwnerState state, Selection selection) {
    this.state = state;
    this.selection = selection;
  }

  static Selection add(OwnerState state, Selection selection) {
    if (!selection.hasCopies) {
      new Copies(state, selection).addAll();
    }
    return selection.complete();
  }

  /** Completes a selection of withheld items, which have no copies but their earlier versions. */
  static Selection ofWithheld(OwnerState state, Selection held) {
    new Copies(state, held).addWithheld();
    return held.complete();
  }

  private void addAll() {
    if (selection.fate.isAsked()) {
      gone().stream().filter(episode -> episode.role() == Role.USER).forEach(this::addAnswers);
    }
    if (selection.fate != Fate.TIDY) {
      addSummaries();
    }
    addFactsDrawn();
    addMentions();
    selection.add(FactErasure.of(state.facts(), selection.all(FactChange.class)).doomed());
    for (Episode episode : selection.all(Episode.class)) {
      selection.add(state.notes().on(episode).filter(any -> isShown(episode)).stream().toList());
    }
    if (selection.fate != Fate.HIDE) {
      addWithheld();
    }
  }

  /** Returns the episodes of which no later version stays. */
  private List<Episode> gone() {
    return selection.whole().stream()
        .filter(old -> state.episodes().byId(old.id()).flatMap(selection::left).isEmpty())
        .toList();
  }

  private void addAnswers(Episode question) {
    selection.add(
        answersTo(question)
            .flatMap(answer -> Stream.concat(Stream.of(answer), shownOf(answer)))
            .filter(this::mayTake)
            .toList());
  }

  /** A summary or a scratchpad may tell the same in other words. */
  private void addSummaries() {
    Map<MemoryScope, Episode> first = new HashMap<>();
    for (Episode episode : selection.all(Episode.class)) {
      first.merge(
          Scopes.conversationOf(episode.scope()), episode, (a, b) -> a.place() < b.place() ? a : b);
    }
    first.forEach(
        (conversation, source) -> {
          for (EpisodeLog log : List.of(state.said(), state.episodes())) {
            NavigableMap<Long, Episode> all = log.conversation(conversation);
            selection.add(
                Stream.concat(
                        Scratchpads.writtenAfter(source, all).stream(),
                        all.values().stream().filter(Episode::isSummary))
                    .filter(this::mayTake)
                    .toList());
          }
        });
  }

  private void addFactsDrawn() {
    selection.add(state.sources().restingOn(gone()));
    for (Episode episode : selection.all(Episode.class)) {
      if (isShown(episode)) {
        Set<Long> lost = lostTerms(episode);
        Set<Long> said = Mentions.tellingTerms(episode.text());
        for (FactChange drawn : state.sources().statedIn(episode)) {
          Set<Long> value = Mentions.tellingTerms(drawn.value());
          value.retainAll(said);
          if (!value.isEmpty() && lost.containsAll(value)) {
            selection.add(List.of(drawn));
          }
        }
      }
    }
  }

  private void addMentions() {
    List<Episode> searched =
        selection.all(FactChange.class).isEmpty() && selection.mentions.isEmpty()
            ? List.of()
            : state.stored(Episode.class).filter(this::mayTake).filter(selection.searched).toList();
    if (searched.isEmpty()) {
      return;
    }
    List<FactChange> facts =
        FactErasure.of(state.facts(), selection.all(FactChange.class)).gone().stream()
            .filter(
                fact ->
                    selection.retold.isEmpty()
                        || !FactMentions.of(List.of(fact), state).areIn(selection.retold))
            .toList();
    Mentions mentions = selection.mentions.and(FactMentions.of(facts, state));
    selection.mentions = mentions;
    facts.stream()
        .filter(fact -> source(fact).filter(selection.searched).isPresent())
        .forEach(this::maskSource);
    for (Episode episode : searched) {
      if (!isShown(episode)) {
        selection.add(Stream.of(episode).filter(one -> mentions.areIn(one)).toList());
      } else if (!followsItsQuestion(episode)) {
        selection.mask(episode, text -> mentions.mask(text, episode.role(), episode.turnId()));
      }
    }
    selection.all(Episode.class).stream()
        .filter(one -> one.role() == Role.USER && isShown(one))
        .forEach(this::maskAnswers);
    selection.add(
        state.stored(FactChange.class).filter(this::mayTake).filter(this::repeats).toList());
    selection.add(
        state
            .stored(Notes.class)
            .filter(this::mayTake)
            .filter(notes -> mentions.areIn(notes.cues()))
            .toList());
  }

  /** A value need not stand in its message word for word. Then its sentence goes. */
  private void maskSource(FactChange fact) {
    Episode source = source(fact).orElseThrow();
    if (!FactMentions.of(List.of(fact), state).areIn(source)) {
      String sentence = FactMentions.sentenceOf(fact, source);
      selection.mask(source, text -> Mentions.maskSentences(text, sentence::equals));
    }
  }

  /** An answer repeats nothing if its own question, which stays, has brought the value up. */
  private boolean followsItsQuestion(Episode answer) {
    return state.episodes().turn(answer.scope(), answer.turnId()).stream()
        .filter(other -> other.role() == Role.USER && !selection.searched.test(other))
        .anyMatch(selection.mentions::areIn);
  }

  /** Masks the sentences of an answer that take up a word which its question has lost. */
  private void maskAnswers(Episode question) {
    Set<Long> lost = lostTerms(question);
    answersTo(question)
        .flatMap(this::shownOf)
        .forEach(answer -> selection.mask(answer, text -> Mentions.maskSentencesWith(text, lost)));
  }

  private boolean repeats(FactChange other) {
    return source(other)
        .filter(selection.searched)
        .filter(source -> FactMentions.isRepeatedBy(other, source, selection.mentions))
        .isPresent();
  }

  /** An earlier version of an episode holds all that a later one does. */
  private void addWithheld() {
    Map<String, Long> newest = new HashMap<>();
    selection.all(Episode.class).forEach(episode -> newest.put(episode.id(), episode.serial()));
    Set<String> gone = gone().stream().map(Episode::id).collect(toSet());
    Predicate<MemoryEntry> goes =
        item ->
            item instanceof FactChange fact
                ? gone.contains(fact.episodeId())
                : newest.containsKey(item.id())
                    && (item instanceof Notes || item.serial() < newest.get(item.id()));
    selection.add(state.withheld().items(MemoryEntry.class).filter(goes).toList());
  }

  private Set<Long> lostTerms(Episode episode) {
    Set<Long> lost = Mentions.tellingTerms(episode.text());
    lost.removeAll(Mentions.tellingTerms(selection.textLeft(episode)));
    return lost;
  }

  private Optional<Episode> source(FactChange fact) {
    return Optional.ofNullable(fact.episodeId()).flatMap(state.episodes()::byId);
  }

  private boolean isShown(MemoryEntry item) {
    return state.holds(item.serial());
  }

  /** What is withheld already can only be erased. */
  private boolean mayTake(MemoryEntry item) {
    return selection.fate != Fate.HIDE || isShown(item);
  }

  /**
   * Returns the answers and steps of a message, which an application may record as another turn.
   */
  private Stream<Episode> answersTo(Episode question) {
    // With what is withheld left out, a later turn's answer could seem to follow this question.
    EpisodeLog log = state.said();
    List<Episode> turn = log.turn(question.scope(), question.turnId());
    Stream<Episode> later =
        turn.size() > 1
            ? turn.stream()
                .dropWhile(other -> other.place() <= question.place() || other.role() == Role.USER)
            : SortedMaps.values(log.conversation(question.scope()).tailMap(question.place(), false))
                .takeWhile(other -> isRecordedAlone(other, log));
    return later
        .takeWhile(other -> other.role() != Role.USER)
        .filter(other -> other.role() == Role.ASSISTANT || other.role() == Role.TOOL);
  }

  private Stream<Episode> shownOf(Episode said) {
    return state.episodes().byId(said.id()).stream();
  }

  /** An answer whose question was erased is alone too, but it did not open its commit. */
  private static boolean isRecordedAlone(Episode episode, EpisodeLog log) {
    return log.turn(episode.turnId()).size() == 1
        && episode.place() == Serials.firstOf(Serials.sequenceOf(episode.place()));
  }
}
