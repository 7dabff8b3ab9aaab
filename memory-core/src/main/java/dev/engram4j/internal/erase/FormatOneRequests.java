package dev.engram4j.internal.erase;

import dev.engram4j.ForgetRequest.Outcome;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import java.util.ArrayList;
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
            // A second import of the same export must not bring them back.
            retractions.forEach(
                one ->
                    change.add(new Entry.Progress(OwnerState.erasing(one.scope(), one.id()), 1)));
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
                          && (named.contains("all")
                              || named.contains(Integer.toHexString(other.id().hashCode()))))
              .and(other -> !Asker.isImported(marked) || other.source().equals(marked.source()));
      Optional<RequestTurn> request =
          new Hearing(requests, asker, marked.text(), Outcome.WITHHELD)
              .carryOut()
              .flatMap(Ruling::turn);
      journal.upkeep((state, change) -> unmark(state, change, marked, request));
    }
  }

  private static boolean unmark(
      OwnerState state, CommitBuilder change, Episode marked, Optional<RequestTurn> request) {
    if (state.holds(marked.serial())) {
      List<Episode> turn = state.episodes().turn(marked.scope(), marked.turnId());
      Selection old = new Selection(Fate.TIDY).complete().add(turn);
      turn.forEach(one -> old.add(state.notes().on(one).stream().toList()));
      Erasure.apply(state, change, old);
      List<Episode> anew =
          turn.stream().map(one -> one.unmarked().at(change.nextSerial(), false)).toList();
      List<Episode> shown =
          request
              .map(made -> made.store(state, change, anew, false))
              .orElseGet(() -> anew.stream().map(change::add).toList());
      renew(state, change, Scopes.conversationOf(marked.scope()), shown, request);
    }
    return true;
  }

  /** Puts back what a window may keep of the messages that have left it with the marked turn. */
  private static void renew(
      OwnerState state,
      CommitBuilder change,
      MemoryScope window,
      List<Episode> shown,
      Optional<RequestTurn> request) {
    List<Slot> slots = new ArrayList<>();
    new WindowEditor(state, window)
        .messages()
        .forEach(
            (slot, message) -> {
              if (change.erased().contains(slot.serial())) {
                request
                    .map(made -> made.inWindow(List.of(message)))
                    .orElse(List.of(message))
                    .forEach(
                        kept ->
                            slots.add(
                                WindowEditor.newSlot(change, kept, slot.turnId(), shown)
                                    .storedAt(slot.second())));
              } else {
                slots.add(slot);
              }
            });
    if (!slots.isEmpty()) {
      change.add(WindowChange.setting(window, slots));
    }
  }
}
