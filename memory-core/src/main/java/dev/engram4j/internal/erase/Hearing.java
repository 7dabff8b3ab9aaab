package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.RequestWording.Target;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The ruling on one message, by the table in the manual. Not thread-safe. */
final class Hearing {
  private static final int DRAFT_CHARS = 200;
  private static final int REPLY_CHARS = 24;

  private final Requests requests;
  private final Asker asker;
  private final String message;

  /** The outcome of a request that is granted. */
  private final Outcome granted;

  /** The sentences that are like each topic. They are fetched between two tries, under no lock. */
  private final Map<String, List<UserPassage>> nearest = new HashMap<>();

  private final Set<String> wanted = new HashSet<>();

  private Optional<Ruling> last = Optional.empty();
  private List<Long> ruledAt = List.of();

  Hearing(Requests requests, Asker asker, String message, Outcome granted) {
    this.requests = requests;
    this.asker = asker;
    this.message = message;
    this.granted = granted;
  }

  /** Rules, and stores what that takes. */
  Optional<Ruling> carryOut() {
    if (hold().filter(this::takes).isPresent()) {
      requests
          .eraser()
          .take(
              asker.scope(),
              state ->
                  ruleAgain(state)
                      .filter(this::takes)
                      .map(Ruling::selection)
                      .orElseGet(() -> new Selection(Fate.TIDY)));
    }
    return last;
  }

  Optional<Ruling> hold() {
    OwnerJournal journal = requests.owners().of(asker.scope());
    Optional<Ruling> ruling = journal.readCached(this::rule);
    if (wanted.isEmpty()) {
      return ruling;
    }
    wanted.forEach(topic -> nearest.put(topic, requests.nearest().apply(asker, topic)));
    return journal.readCached(this::rule);
  }

  /** Returns whether a ruling has yet to be stored. */
  private boolean takes(Ruling ruling) {
    return ruling.outcome() == granted && ruling.selection().fate == Fate.HIDE;
  }

  /** Returns the last ruling again, unless the journal has moved on since. */
  private Optional<Ruling> ruleAgain(OwnerState state) {
    return ruledAt.equals(versionOf(state)) ? last : rule(state);
  }

  private static List<Long> versionOf(OwnerState state) {
    return List.of(state.incarnation(), state.lastSerial(), state.outlinesOutdatedAt());
  }

  private Optional<Ruling> rule(OwnerState state) {
    ruledAt = versionOf(state);
    last =
        requests
            .madeBy(state, asker, message)
            .map(id -> requests.made(state, asker, message, id, requests.done()))
            .or(() -> answer(state))
            .or(() -> RequestWording.in(message).flatMap(wording -> weigh(wording, state)));
    return last;
  }

  /** Returns whether a message may do no more than answer a question. */
  static boolean mayBeReply(String message) {
    return Cue.YES.starts(message)
        || (!message.isBlank()
            && (message.length() <= REPLY_CHARS || Cue.DEMURS.starts(message))
            && RequestWording.in(message).isEmpty());
  }

  /** Rules on a reply to the assistant's question whether to forget. */
  private Optional<Ruling> answer(OwnerState state) {
    if (!mayBeReply(message) || asker.isImport()) {
      return Optional.empty();
    }
    return Confirmation.awaited(state, asker)
        .map(
            awaited ->
                awaited.takesYes() && RequestWording.isYes(message)
                    ? confirm(awaited, state)
                    : nothing(Outcome.UNCONFIRMED, state).telling(Notices.NO_YES));
  }

  private Optional<Ruling> weigh(RequestWording wording, OwnerState state) {
    Subjects subjects = new Subjects(state, asker, asker.hiding(message));
    Force match = subjects.add(wording, alikeFor(wording));
    Selection selection = subjects.selection();
    if (selection.isEmpty() && !RequestTurn.tellsOfTopic(message, wording)) {
      return Optional.of(nothing(Outcome.NO_MATCH, state))
          .filter(any -> wording.force() != Force.FAINT);
    }
    boolean isOfMemory = wording.force() == Force.PLAIN;
    List<FactChange> named = selection.all(FactChange.class);
    boolean isPlain =
        wording.isPlain()
            && (selection.isEmpty()
                || match == Force.PLAIN
                || (match == Force.OF_FACT && isOfMemory))
            && !Copies.add(state, selection).takesAllergy()
            && !takesOtherDetail(selection, named)
            && (isOfMemory || !isInDraft(selection, state));
    Ruling ruling = ruling(wording, isPlain ? granted : Outcome.UNCONFIRMED, selection, state);
    return Optional.of(isPlain || !requests.erases() ? ruling : ruling.adding(Notices.FINAL));
  }

  /** The request is read as of its own time, so a yes takes what the question named. */
  private Ruling confirm(Confirmation awaited, OwnerState state) {
    Episode request = awaited.turn().get(0);
    Asker then = asker.and(other -> other.place() < request.place());
    for (RequestWording named : awaited.wordings()) {
      Selection all = select(state, then, List.of(named));
      boolean sparesAllergy = all.takesAllergy() && !awaited.mayTakeAllergy(named, all);
      RequestWording wording = sparesAllergy ? named.excepting(Topics.ALLERGIES) : named;
      Selection selection = sparesAllergy ? select(state, then, List.of(wording)) : all;
      if ((!selection.isEmpty() || awaited.tellsOf(wording))
          && !(sparesAllergy && selection.takesAllergy())) {
        return withFurther(awaited, wording, selection, then, state);
      }
    }
    return nothing(Outcome.NO_MATCH, state);
  }

  /** A yes may ask for more. That goes too if its words say what, and it holds no allergy. */
  private Ruling withFurther(
      Confirmation awaited,
      RequestWording wording,
      Selection confirmed,
      Asker then,
      OwnerState state) {
    Optional<RequestWording> further = RequestWording.furtherIn(message);
    if (further.isEmpty()) {
      return grant(awaited, wording, confirmed, state);
    }
    Subjects more = new Subjects(state, then, asker.hiding(message));
    boolean isSure = more.add(further.get(), null) != Force.FAINT;
    if (isSure && !Copies.add(state, more.selection()).takesAllergy()) {
      return grant(awaited, wording, select(state, then, List.of(wording, further.get())), state);
    }
    return grant(awaited, wording, confirmed, state).adding(Notices.NO_MORE);
  }

  private Ruling grant(
      Confirmation awaited, RequestWording wording, Selection selection, OwnerState state) {
    awaited.addTurn(asker, wording, selection);
    Target target = wording.target().isWholesale() ? wording.target() : Target.PREVIOUS_MESSAGE;
    return ruling(
        new RequestWording(
            target,
            Force.PLAIN,
            target.isWholesale() ? wording.topic() : "",
            wording.excepted(),
            RequestWording.ofYes(message, target).clauses()),
        granted,
        Copies.add(state, selection),
        state);
  }

  private Selection select(OwnerState state, Asker within, List<RequestWording> wordings) {
    Subjects subjects = new Subjects(state, within, asker.hiding(message));
    wordings.forEach(wording -> subjects.add(wording, alikeFor(wording)));
    return Copies.add(state, subjects.selection());
  }

  private @Nullable Function<String, List<UserPassage>> alikeFor(RequestWording wording) {
    return wording.force() == Force.FAINT || asker.isImport()
        ? null
        : topic -> {
          wanted.add(topic);
          return nearest.getOrDefault(topic, List.of());
        };
  }

  private Ruling nothing(Outcome outcome, OwnerState state) {
    return ruling(
        RequestWording.ofYes(message, Target.TOPIC), outcome, new Selection(Fate.TIDY), state);
  }

  private Ruling ruling(
      RequestWording wording, Outcome outcome, Selection selection, OwnerState state) {
    return Ruling.of(
        asker,
        message,
        wording,
        outcome,
        Preview.of(requests.eraser(), asker.scope(), state, selection));
  }

  /** One sentence may tell an address and a husband, of which the request names only one. */
  private static boolean takesOtherDetail(Selection selection, List<FactChange> named) {
    Set<String> keys = named.stream().map(FactChange::key).collect(toSet());
    return !keys.isEmpty()
        && selection.all(FactChange.class).stream()
            .filter(fact -> fact.subject().equals(SemanticFact.USER) && FactMentions.isDetail(fact))
            .anyMatch(fact -> !keys.contains(fact.key()));
  }

  /** "Delete my phone number" may be about a letter that the assistant has just written. */
  private boolean isInDraft(Selection selection, OwnerState state) {
    return Stream.ofNullable(state.episodes().conversation(asker.scope()).lastEntry())
        .map(Map.Entry::getValue)
        .anyMatch(
            last ->
                last.role() == Role.ASSISTANT
                    && selection.has(last)
                    && (last.text().length() > DRAFT_CHARS || last.text().contains("\n")));
  }
}
