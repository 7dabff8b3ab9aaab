package dev.engram4j.internal.erase;

import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Migrates the requests of release 0a5cce0, which were marked episodes that retracted facts and
 * named other episodes by hash. Each is ruled on again, within what it had named, so all else comes
 * back. Every step can be repeated, and the mark goes last.
 */
public record FormatOneRequests(Requests requests) {

  /** Migrates an owner's requests, oldest first. No lock may be held. */
  public void migrate(OwnerJournal journal) {
    for (Episode marked :
        journal.readCached(
            state ->
                state.episodes().bySerial().values().stream()
                    .filter(Episode::isMarkedRequest)
                    .toList())) {
      journal.upkeep(
          (state, change) -> {
            List<FactChange> retractions =
                state.sources().statedIn(marked).stream()
                    .filter(
                        one -> one.origin() == SemanticFact.Origin.APPLICATION && !one.asserts())
                    .toList();
            return Erasure.apply(
                state, change, new Selection(Fate.TIDY).complete().add(retractions));
          });
      Set<String> named =
          Set.copyOf(List.of(marked.metadata().getOrDefault(Episode.WITHHOLDS, "").split(" ", -1)));
      Asker asker =
          Asker.at(marked.scope(), marked.speaker(), marked.turnId(), marked.time())
              .and(
                  other ->
                      other.place() < marked.place()
                          && named.contains(Integer.toHexString(other.id().hashCode())))
              .and(other -> !Asker.isImported(marked) || other.source().equals(marked.source()));
      Optional<Ruling> ruling =
          requests.carryOut(new Hearing(requests, asker, marked.text(), Outcome.WITHHELD));
      journal.upkeep((state, change) -> unmark(state, change, marked, ruling));
    }
  }

  private static boolean unmark(
      OwnerState state, CommitBuilder change, Episode marked, Optional<Ruling> ruling) {
    if (state.holds(marked.serial())) {
      List<Episode> turn = state.episodes().turn(marked.scope(), marked.turnId());
      Selection old = new Selection(Fate.TIDY).complete().add(turn);
      turn.forEach(one -> old.add(state.notes().on(one).stream().toList()));
      Erasure.apply(state, change, old);
      List<Episode> anew =
          turn.stream().map(one -> one.unmarked().at(change.nextSerial(), false)).toList();
      ruling.ifPresentOrElse(
          made -> made.store(state, change, anew, false), () -> anew.forEach(change::add));
    }
    return true;
  }
}
