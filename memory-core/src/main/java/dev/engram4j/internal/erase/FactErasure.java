package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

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
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What erasing some fact changes does to the facts.
 *
 * @param doomed the fact changes to erase, with those that only named a fact that is now gone
 * @param erased how many facts are gone
 * @param revived the facts that remain but lose the fact change that ended them
 */
record FactErasure(Set<FactChange> doomed, int erased, List<FactHistory> revived) {

  static FactErasure of(FactLedger ledger, Set<FactChange> chosen) {
    Set<FactChange> doomed = new HashSet<>(chosen);
    Set<FactKey> keys = chosen.stream().map(FactKey::of).collect(toSet());
    int erased = 0;
    List<FactHistory> revived = new ArrayList<>();
    for (FactKey key : keys) {
      for (FactHistory life : ledger.lives(key)) {
        FactChange ending = life.ending();
        if (life.changes().stream().filter(FactChange::asserts).allMatch(chosen::contains)) {
          erased++;
          doomed.addAll(life.changes());
          if (ending != null && !ending.asserts()) {
            doomed.add(ending);
          }
        } else if (ending != null && chosen.contains(ending)) {
          revived.add(life);
        }
      }
    }
    return new FactErasure(doomed, erased, revived);
  }

  /** Returns the test for the changes that give the same key the same value as one. */
  static Predicate<FactChange> sameValueAs(FactChange chosen) {
    FactKey key = FactKey.of(chosen);
    String value = FactKey.normal(chosen.value());
    return other ->
        other.key().equals(key.key())
            && FactKey.of(other).equals(key)
            && FactKey.normal(other.value()).equals(value);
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
