package dev.engram4j.internal.admin;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.store.format.FactChange;
import java.util.List;
import java.util.Set;

/** Keeps a merge from changing what the application has locked in its target. */
final class LockedKeys {
  private LockedKeys() {}

  /**
   * Returns the memories that may be merged. Of a locked key those are the application's own
   * changes, and only if it has not set that key for the target.
   */
  static List<ExportItem> admitted(List<ExportItem> memories, FactLedger target, KeyRules rules) {
    Set<String> arriving =
        memories.stream()
            .filter(ExportItem.OfFactChange.class::isInstance)
            .map(item -> ((ExportItem.OfFactChange) item).factChange().id())
            .collect(toSet());
    // What an earlier pass of this merge has copied is not the target's own.
    Set<String> setInTarget =
        target.statements().values().stream()
            .filter(change -> change.asserts() && change.origin() == Origin.APPLICATION)
            .filter(change -> !arriving.contains(change.id()))
            .map(change -> FactKey.letters(change.key()))
            .collect(toSet());
    return memories.stream()
        .filter(
            item ->
                !(item instanceof ExportItem.OfFactChange fact)
                    || !rules.isLocked(target, fact.factChange().key())
                    || fillsGap(fact.factChange(), setInTarget))
        .toList();
  }

  private static boolean fillsGap(FactChange change, Set<String> setInTarget) {
    return change.origin() == Origin.APPLICATION
        && !setInTarget.contains(FactKey.letters(change.key()));
  }
}
