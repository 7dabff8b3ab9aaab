package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.facts.FactChanges;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.support.Scopes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What taking some fact changes does to the facts.
 *
 * @param doomed the changes to take, with those that only named a fact that is now gone
 * @param gone the first change of each fact that is gone
 * @param revived the facts that remain but lose the change that ended them
 */
record FactErasure(Set<FactChange> doomed, List<FactChange> gone, List<FactHistory> revived) {

  static FactErasure of(FactLedger ledger, Collection<FactChange> changes) {
    Set<FactChange> chosen = Set.copyOf(changes);
    var erasure = new FactErasure(new HashSet<>(chosen), new ArrayList<>(), new ArrayList<>());
    for (FactKey key : changes.stream().map(FactKey::of).distinct().toList()) {
      for (FactHistory life : ledger.lives(key)) {
        FactChange ending = life.ending();
        if (life.changes().stream().filter(FactChange::asserts).allMatch(chosen::contains)) {
          erasure.gone.add(life.changes().get(0));
          erasure.doomed.addAll(life.changes());
          if (ending != null && !ending.asserts()) {
            erasure.doomed.add(ending);
          }
        } else if (ending != null && chosen.contains(ending)) {
          erasure.revived.add(life);
        }
      }
    }
    return erasure;
  }

  /** Ends the revived facts again: forgetting a new email address must not bring back the old. */
  void keepEnded(CommitBuilder change) {
    for (FactHistory life : revived) {
      FactChange ending = requireNonNull(life.ending());
      Operation action =
          ending.action() == Operation.RETRACT ? Operation.RETRACT : Operation.SUPERSEDE;
      MemoryScope scope = Scopes.underAgentOf(ending.scope(), ending.scope().owner());
      var occasion =
          new FactChanges.Occasion(
              change.nextSerial(),
              ending.place(),
              scope,
              ending.saidAt(),
              ending.recordedAt(),
              null);
      change.add(FactChanges.about(life.fact(), action, occasion));
    }
  }
}
