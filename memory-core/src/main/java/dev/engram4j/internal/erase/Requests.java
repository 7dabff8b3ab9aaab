package dev.engram4j.internal.erase;

import static dev.engram4j.internal.text.RequestWording.isUndo;

import dev.engram4j.ForgetRequest;
import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Target;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Rules on users' requests to forget. A plain request for one thing is carried out. Any other
 * changes nothing until the user has said yes, so a misreading costs no more than a question.
 *
 * @param nearest finds an owner's sentences that are like some words in meaning, with no lock held
 * @param areTaken whether messages are read for requests at all
 * @param erases whether what is withheld is then erased
 */
public record Requests(
    OwnerCache owners,
    Eraser eraser,
    BiFunction<Asker, String, List<UserPassage>> nearest,
    boolean areTaken,
    boolean erases) {

  /** How long the same message, with no other in between, is the same request in another call. */
  private static final Duration REPEATED = Duration.ofMinutes(10);

  /** Returns whether a ruling on a message may change anything. This reads nothing. */
  public boolean mayChange(String message) {
    return isPlain(message) || (areTaken && (RequestWording.isYes(message) || isUndo(message)));
  }

  private boolean mayConcern(String message) {
    return areTaken
        && (Hearing.mayBeReply(message)
            || isUndo(message)
            || RequestWording.in(message).isPresent());
  }

  /** Returns whether a message may well be carried out at once. This reads nothing. */
  public boolean isPlain(String message) {
    return areTaken && RequestWording.in(message).filter(RequestWording::isPlain).isPresent();
  }

  /**
   * Returns what to tell the model of a message on which there is no ruling. This reads nothing.
   */
  public Optional<String> unheard(String message, boolean lacksPast) {
    return RequestWording.in(message)
        .filter(
            wording ->
                areTaken
                    && (wording.isPlain()
                        || (lacksPast && wording.force() != RequestWording.Force.FAINT)))
        .map(wording -> wording.isPlain() ? Notices.UNHEARD : Notices.UNSURE);
  }

  /** Rules on a message, on a view that has caught up, and changes nothing. */
  public Optional<Ruling> consider(Asker asker, String message) {
    return mayConcern(message)
        ? new Hearing(this, asker, message, Outcome.PENDING).hold()
        : Optional.empty();
  }

  /**
   * Rules on a message, on a view that has caught up, and stores what that takes or brings back.
   */
  public Optional<Ruling> honour(Asker asker, String message) {
    if (!mayConcern(message)) {
      return Optional.empty();
    }
    OwnerJournal journal = owners.of(asker.scope());
    Optional<String> last =
        isUndo(message) && !asker.isImport()
            ? journal.readCached(
                state ->
                    lastRequest(state, asker, message).filter(id -> isMeantBy(message, id, state)))
            : Optional.empty();
    if (last.isEmpty()) {
      return new Hearing(this, asker, message, done()).carryOut();
    }
    Function<Outcome, Ruling> stored =
        outcome -> journal.readCached(state -> made(state, asker, message, last.get(), outcome));
    Ruling undone = stored.apply(Outcome.UNDONE);
    // One that is being erased would come back only in part.
    boolean isBack =
        !erases
            && !undone.selection().isEmpty()
            && !undo(asker.scope(), last.get()).equals(Counts.NONE);
    return Optional.of(isBack ? undone : stored.apply(Outcome.ERASED).telling(Notices.TOO_LATE));
  }

  /** Returns the request that a stored turn has made, for a later part of that turn. */
  public Optional<Ruling> madeIn(MemoryScope scope, String turnId) {
    OwnerJournal journal = owners.of(scope);
    if (!journal.isLoaded()) {
      return Optional.empty();
    }
    return journal.readCached(
        state -> {
          for (Episode asking :
              state.withheld().isEmpty() ? List.<Episode>of() : state.said().turn(scope, turnId)) {
            if (asking.tellsOfUser()) {
              Asker asker = Asker.at(scope, asking.speaker(), turnId, asking.time());
              return madeBy(state, asker, asking.text())
                  .map(id -> made(state, asker, asking.text(), id, done()));
            }
          }
          return Optional.empty();
        });
  }

  /** Returns the requests that have been carried out and not undone, newest first. */
  public List<ForgetRequest> list(MemoryScope scope) {
    return owners.read(
        scope,
        state -> {
          Map<String, ForgetRequest> byTurn = new LinkedHashMap<>();
          for (Withholding one : state.withheld().withholdings().descendingMap().values()) {
            Asker asker = Asker.now(scope, Optional.empty(), one.turnId(), one.time());
            if (one.isRequest()) {
              byTurn.computeIfAbsent(one.turnId(), id -> made(state, asker, "", id, done()));
            }
          }
          return List.copyOf(byTurn.values());
        });
  }

  /** Brings back what a request withholds, except an episode that a later one has masked again. */
  public Counts undo(MemoryScope scope, String id) {
    return eraser.replace(
        scope,
        state -> Restoration.of(state, id).replaced(),
        (state, change) -> Restoration.of(state, id).writeTo(change));
  }

  /**
   * Returns the id of the request that this message has made already, in this or an earlier call.
   */
  Optional<String> madeBy(OwnerState state, Asker asker, String message) {
    Collection<Withholding> all = state.withheld().withholdings().descendingMap().values();
    return all.stream()
        // Agents choose their keys apart. A withholding that was copied here names no asker.
        .filter(
            one ->
                one.turnId().equals(asker.turnId())
                    && (one.asker() == asker.ofConversation() || one.asker() == 0))
        .findFirst()
        .or(
            () ->
                all.stream()
                    .findFirst()
                    .filter(
                        last ->
                            last.wording() == asker.fingerprint(message)
                                && Duration.between(last.time(), asker.time())
                                        .abs()
                                        .compareTo(REPEATED)
                                    < 0
                                && messagesAfter(last, state)
                                    .allMatch(one -> one.text().equals(message))))
        .map(Withholding::turnId);
  }

  /** Returns the ruling on a request that is stored. */
  Ruling made(OwnerState state, Asker asker, String message, String id, Outcome outcome) {
    Selection held = Selections.withheld(state, one -> one.turnId().equals(id));
    held.mentions =
        FactMentions.of(
            held.all(FactChange.class).stream().filter(FactChange::asserts).toList(), state);
    RequestWording wording =
        RequestWording.in(message)
            .filter(any -> !RequestWording.isYes(message))
            .orElseGet(() -> RequestWording.ofYes(message, Target.PREVIOUS_MESSAGE));
    Outcome standing =
        outcome == Outcome.WITHHELD && held.items.isEmpty() && message.isEmpty()
            ? Outcome.ERASED
            : outcome;
    Asker first = new Asker(asker.scope(), asker.speaker(), id, asker.time(), asker.within());
    return Ruling.of(
        first, message, wording, standing, Preview.of(eraser, asker.scope(), state, held));
  }

  Outcome done() {
    return erases ? Outcome.ERASED : Outcome.WITHHELD;
  }

  /** "Undo that" is about a request only if the asker has said no more than thanks since. */
  private static Optional<String> lastRequest(OwnerState state, Asker asker, String undo) {
    boolean passesThanks = Cue.TAKES_BACK.isIn(undo);
    return state.withheld().withholdings().descendingMap().values().stream()
        .filter(one -> one.isRequest() && one.asker() == asker.ofConversation())
        .findFirst()
        .filter(
            last ->
                messagesAfter(last, state)
                    .filter(
                        one ->
                            one.scope().conversation().equals(asker.scope().conversation())
                                && one.speaker().equals(asker.speaker()))
                    .filter(one -> !(passesThanks && Subjects.isCourtesy(one.text())))
                    .allMatch(one -> asker.fingerprint(one.text()) == last.wording()))
        .map(Withholding::turnId);
  }

  /** "Keep it" is about whatever else the request's turn has brought up, if there is anything. */
  private static boolean isMeantBy(String undo, String turnId, OwnerState state) {
    return Cue.TAKES_BACK.isIn(undo)
        || (state.episodes().turn(turnId).isEmpty()
            && state.said().turn(turnId).stream()
                .noneMatch(one -> Cue.OFFERS_TO_KEEP.isIn(one.text())));
  }

  /** A migration or a model stores a withholding long after its request. */
  private static Stream<Episode> messagesAfter(Withholding withholding, OwnerState state) {
    long asked =
        state.said().turn(withholding.turnId()).stream()
            .mapToLong(Episode::place)
            .reduce(withholding.serial(), Math::min);
    return state.said().byPlace().tailMap(asked, false).values().stream()
        .filter(one -> one.role() == Role.USER);
  }
}
