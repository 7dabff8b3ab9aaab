package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.SortedMaps;
import dev.engram4j.internal.text.Cue;
import dev.engram4j.internal.text.RequestWording;
import dev.engram4j.internal.text.RequestWording.Force;
import dev.engram4j.internal.text.RequestWording.Target;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A turn that was said before a request to forget, or a fact's erasure, and is stored after it, as
 * when it has waited on another instance. They take from it what they would have taken in time.
 */
public record LateTurn(MemoryScope scope, String id, Since since) {
  /** How many of the newest episodes are read for requests. */
  private static final int LOOKBACK = 2_000;

  /** Returns whether anything may have overtaken the turn. This is asked of every turn. */
  public boolean mayBeOvertaken(OwnerState state, Instant now) {
    return state.erasures().reached(Reach.ANY_ITEM, since, now)
        || SortedMaps.values(state.said().byPlace().descendingMap())
            .limit(LOOKBACK)
            .takeWhile(
                one -> !since.isExact() || Serials.sequenceOf(one.serial()) > since.sequence())
            .anyMatch(this::isLater);
  }

  /** Applies those to the stored turn. Doing so again changes nothing. */
  public void catchUp(Requests requests) {
    Eraser eraser = requests.eraser();
    OwnerJournal journal = requests.owners().of(scope);
    if (!journal.read(state -> erasedFacts(state, eraser.now())).isEmpty()) {
      eraser.take(scope, state -> erasedFacts(state, eraser.now()));
    }
    for (Episode request :
        requests.areTaken() ? journal.read(this::requests) : List.<Episode>of()) {
      if (!journal.read(state -> takenBy(request, state)).isEmpty()) {
        eraser.take(scope, state -> takenBy(request, state));
      }
    }
  }

  private boolean isLater(Episode other) {
    return other.role() == Role.USER
        && !other.turnId().equals(id)
        && other.time().isAfter(since.time());
  }

  private boolean isOwn(Episode episode) {
    return episode.turnId().equals(id) && episode.scope().agent().equals(scope.agent());
  }

  private Selection erasedFacts(OwnerState state, Instant now) {
    Selection selection = new Selection(Fate.ERASE);
    selection.searched = this::isOwn;
    return selection.add(
        state.episodes().turn(scope, id).stream()
            .flatMap(episode -> state.sources().statedIn(episode).stream())
            .filter(fact -> state.erasures().reached(Selections.targetOf(fact), since, now))
            .toList());
  }

  private List<Episode> requests(OwnerState state) {
    return SortedMaps.values(state.said().byPlace().descendingMap())
        .limit(LOOKBACK)
        .filter(one -> isLater(one) && one.tellsOfUser() && !Asker.isImported(one))
        .filter(one -> RequestWording.in(one.text()).filter(LateTurn::namesItsSubject).isPresent())
        .toList();
  }

  private static boolean namesItsSubject(RequestWording wording) {
    return wording.target() == Target.TOPIC || wording.target().isWholesale();
  }

  /**
   * A request counts if it was carried out, at once or on the next message's yes. So does a plain
   * one that found nothing, since only this turn had what it names.
   */
  private Selection takenBy(Episode request, OwnerState state) {
    RequestWording wording = RequestWording.in(request.text()).orElseThrow();
    Optional<Withholding> granted = grantOf(request, state);
    Selection none = new Selection(Fate.TIDY);
    if (granted.filter(made -> !made.time().isAfter(since.time())).isPresent()
        || (granted.isEmpty()
            && (!wording.isPlain() || wording.force() != Force.PLAIN || wasUndone(request)))) {
      return none;
    }
    Asker asker =
        new Asker(
            request.scope(),
            request.speaker(),
            granted.map(Withholding::turnId).orElse(request.turnId()),
            granted.map(Withholding::time).orElse(request.time()),
            this::isOwn);
    Force least = granted.isPresent() ? Force.POSSIBLE : Force.OF_FACT;
    boolean mayTakeAllergy = granted.isPresent() && Cue.ALLERGY.isIn(wording.topic());
    return Stream.of(wording, wording.excepting(Topics.ALLERGIES))
        .flatMap(words -> select(words, least, asker, request, state).stream())
        .filter(found -> mayTakeAllergy || !found.takesAllergy())
        .findFirst()
        .orElse(none);
  }

  private static Optional<Selection> select(
      RequestWording wording, Force least, Asker asker, Episode request, OwnerState state) {
    Subjects subjects = new Subjects(state, asker, asker.hiding(request.text()));
    Force match = subjects.add(wording, null);
    Selection found = subjects.selection();
    // A fact that no message states is not this turn's.
    found
        .items
        .values()
        .removeIf(item -> item instanceof FactChange fact && fact.episodeId() == null);
    return found.isEmpty() || match.compareTo(least) < 0
        ? Optional.empty()
        : Optional.of(Copies.add(state, found));
  }

  private static Optional<Withholding> grantOf(Episode request, OwnerState state) {
    Set<String> turns = new HashSet<>(Set.of(request.turnId()));
    state.said().conversation(request.scope()).tailMap(request.place(), false).values().stream()
        .filter(one -> one.role() == Role.USER)
        .findFirst()
        .filter(reply -> RequestWording.isYes(reply.text()))
        .ifPresent(yes -> turns.add(yes.turnId()));
    return state.withheld().withholdings().values().stream()
        .filter(one -> turns.contains(one.turnId()))
        .findFirst();
  }

  /** An undone request's message has come back, under a new serial. */
  private static boolean wasUndone(Episode request) {
    return request.serial() != request.place();
  }
}
