package dev.engram4j.internal.facts;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The fact changes that the rules draw from a message which a model is yet to read. */
public final class Provisional {
  /** The source that such a change bears. */
  public static final String SOURCE = "rules";

  private Provisional() {}

  /** Returns whether the rules drew a fact, in place of a model. */
  public static boolean is(SemanticFact fact) {
    return fact.source().equals(Optional.of(SOURCE));
  }

  /**
   * Returns the facts that a reader would see if the rules had drawn nothing from the unread
   * episodes. A model that was told of those would take them as known, and not list them.
   */
  public static List<Fact> currentWithout(
      FactLedger ledger, Predicate<String> isUnread, MemoryScope reader, Instant now) {
    Predicate<FactChange> isLeftOut =
        change -> is(change) && change.episodeId() != null && isUnread.test(change.episodeId());
    Moment present = new Moment(now, true);
    List<Fact> facts =
        ledger.changes().values().stream()
            .filter(isLeftOut.negate())
            .filter(change -> Scopes.sees(reader, change.scope()))
            .collect(groupingBy(FactKey::of, LinkedHashMap::new, toList()))
            .values()
            .stream()
            .flatMap(changes -> Lifecycle.fold(changes).stream())
            .flatMap(life -> Stream.ofNullable(present.see(life.fact())))
            .toList();
    return FactLedger.currentAmong(facts, reader, false);
  }

  /**
   * Returns the provisional ones among some changes, except where somebody has since pinned,
   * corrected or retracted their fact: that decision must not go with them.
   */
  public static Set<FactChange> untouched(FactLedger ledger, List<FactChange> changes) {
    return changes.stream()
        .filter(Provisional::is)
        .filter(
            change ->
                ledger.historyOf(change.id()).stream()
                    .flatMap(
                        life ->
                            Stream.concat(
                                life.changes().stream(), Stream.ofNullable(life.ending())))
                    .allMatch(
                        other -> other.serial() <= change.serial() || other.asserts() || is(other)))
        .collect(toSet());
  }

  /** Returns whether the rules made a change, in place of a model. */
  public static boolean is(FactChange change) {
    return change.origin() != SemanticFact.Origin.APPLICATION && SOURCE.equals(change.source());
  }
}
