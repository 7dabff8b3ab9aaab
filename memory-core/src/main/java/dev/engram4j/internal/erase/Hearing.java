package dev.engram4j.internal.erase;

import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.Forgetting;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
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
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The ruling on one message, by the table in the manual. Not thread-safe. */
final class Hearing {
  private static final int DRAFT_CHARS = 200;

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

  /** Returns the wording of a yes, whose first sentence is all that there is to withhold of it. */
  static RequestWording yes(String message, Target target) {
    return new RequestWording(
        target, Force.PLAIN, "", Mentions.sentencesOf(message).stream().limit(1).toList());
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
            .or(
                () ->
                    Optional.of(state)
                        .filter(any -> RequestWording.isYes(message) && !asker.isImport())
                        .flatMap(any -> Confirmation.awaited(state, asker))
                        .map(awaited -> confirm(awaited, state)))
            .or(() -> RequestWording.in(message).flatMap(wording -> weigh(wording, state)));
    return last;
  }

  private Optional<Ruling> weigh(RequestWording wording, OwnerState state) {
    Subjects subjects = new Subjects(state, asker, asker.hiding(message));
    Force match = select(wording, subjects);
    Selection selection = subjects.selection();
    boolean isOfMemory = wording.force() == Force.PLAIN || wording.force() == Force.POSSIBLE;
    boolean isOwnWords =
        wording.target() == Target.THIS_MESSAGE
            || (wording.isPlain() && Ruling.tellsOfTopic(message, wording));
    if (selection.items.isEmpty() && !isOwnWords) {
      return Optional.of(ruling(wording, Outcome.NO_MATCH, selection, state))
          .filter(any -> wording.force() != Force.FAINT);
    }
    boolean isPlain =
        wording.isPlain()
            && (selection.items.isEmpty()
                || match == Force.PLAIN
                || (match == Force.OF_FACT && isOfMemory))
            && !Copies.add(state, selection).takesAllergy()
            && (isOfMemory || !isInDraft(selection, state));
    return Optional.of(ruling(wording, isPlain ? granted : Outcome.UNCONFIRMED, selection, state));
  }

  /** The request is read as of its own time, so a yes takes what the question named. */
  private Ruling confirm(Confirmation awaited, OwnerState state) {
    Episode request = awaited.turn().get(0);
    Asker then = asker.and(other -> other.place() < request.place());
    for (RequestWording wording : awaited.wordings()) {
      Subjects subjects = new Subjects(state, then, asker.hiding(message));
      select(wording.force() == Force.PLAIN ? wording : wording.with(Force.POSSIBLE), subjects);
      Selection selection = subjects.withCopies();
      if (!selection.items.isEmpty()
          || wording.target() == Target.THIS_MESSAGE
          || Ruling.tellsOfTopic(request.text(), wording)) {
        Preview covered = Preview.of(requests.eraser(), asker.scope(), state, selection);
        new Ruling(asker, request.text(), wording, Outcome.WITHHELD, covered, () -> covered)
            .ownWords(awaited.turn(), selection);
        selection.mask(
            awaited.turn().get(awaited.turn().size() - 1),
            text -> Mentions.cut(text, awaited.question()));
        selection.hasCopies = false;
        return ruling(
            yes(
                message,
                wording.target() == Target.EVERYTHING
                    ? Target.EVERYTHING
                    : Target.PREVIOUS_MESSAGE),
            granted,
            Copies.add(state, selection),
            state);
      }
    }
    return ruling(yes(message, Target.TOPIC), Outcome.NO_MATCH, new Selection(Fate.TIDY), state);
  }

  private Force select(RequestWording wording, Subjects subjects) {
    Function<String, List<UserPassage>> alike =
        wording.force() == Force.FAINT || wording.force() == Force.OF_FACT || asker.isImport()
            ? null
            : this::nearestTo;
    switch (wording.target()) {
      case THIS_MESSAGE -> {}
      case PREVIOUS_MESSAGE -> {
        subjects.topics(List.of(wording.topic()), alike);
        if (subjects.isEmpty()) {
          subjects.previous(wording.topic().isEmpty());
        }
      }
      case TOPIC -> {
        return subjects.topics(Subjects.split(wording.topic()), alike);
      }
      case EVERYTHING -> {
        subjects.everything();
        return Force.POSSIBLE;
      }
    }
    return Force.PLAIN;
  }

  private List<UserPassage> nearestTo(String topic) {
    wanted.add(topic);
    return nearest.getOrDefault(topic, List.of());
  }

  private Ruling ruling(
      RequestWording wording, Outcome outcome, Selection selection, OwnerState state) {
    // Most doubtful messages are no requests, so their copies are found only if a caller asks.
    Preview found = Preview.of(requests.eraser(), asker.scope(), state, selection);
    Supplier<Forgetting> covered =
        selection.hasCopies || selection.isEmpty()
            ? () -> found
            : () ->
                requests
                    .eraser()
                    .preview(
                        asker.scope(), now -> selection.erasing(item -> now.holds(item.serial())));
    return new Ruling(asker, message, wording, outcome, found, covered);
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
