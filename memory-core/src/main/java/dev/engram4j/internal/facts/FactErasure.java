package dev.engram4j.internal.facts;

import dev.engram4j.internal.journal.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * What erasing some statements does to the facts.
 *
 * @param doomed the statements to erase, with those that only named a fact that is now gone
 * @param erased how many facts are gone
 * @param revived the facts that remain but lose the statement that ended them
 */
public record FactErasure(Set<Statement> doomed, int erased, List<Life> revived) {

  public static FactErasure of(FactLedger ledger, Predicate<Statement> chosen) {
    Set<Statement> doomed = new HashSet<>();
    Set<FactKey> keys = new HashSet<>();
    for (Statement statement : ledger.statements().values()) {
      if (chosen.test(statement)) {
        doomed.add(statement);
        keys.add(FactKey.of(statement));
      }
    }
    int erased = 0;
    List<Life> revived = new ArrayList<>();
    for (FactKey key : keys) {
      for (Life life : ledger.lives(key)) {
        Statement ending = life.ending();
        if (life.statements().stream().filter(Statement::asserts).allMatch(chosen)) {
          erased++;
          doomed.addAll(life.statements());
          if (ending != null && !ending.asserts()) {
            doomed.add(ending);
          }
        } else if (ending != null && chosen.test(ending)) {
          revived.add(life);
        }
      }
    }
    return new FactErasure(doomed, erased, revived);
  }
}
