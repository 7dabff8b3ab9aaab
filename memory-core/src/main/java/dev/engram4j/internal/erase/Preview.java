package dev.engram4j.internal.erase;

import static java.util.Comparator.comparingLong;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.support.Quoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A selection as callers see it. Nothing changes the selection once it is in one.
 *
 * @param factIds the id of each fact, by the ids of its changes
 * @param left what is shown of each episode afterwards, by its id
 */
record Preview(
    Eraser eraser,
    MemoryScope owner,
    Selection selection,
    List<SemanticFact> facts,
    Map<String, String> factIds,
    Map<String, String> left)
    implements Forgetting {

  static Preview of(Eraser eraser, MemoryScope scope, OwnerState state, Selection selection) {
    Map<String, String> factIds = new HashMap<>();
    List<SemanticFact> facts = new ArrayList<>();
    for (FactHistory life : factsOf(state, selection)) {
      facts.add(life.fact().now(eraser.now()));
      Stream.concat(
              life.changes().stream(),
              Stream.ofNullable(life.ending()).filter(end -> !end.asserts()))
          .forEach(change -> factIds.put(change.id(), life.fact().id()));
    }
    Map<String, String> left = new HashMap<>();
    for (Episode episode : selection.all(Episode.class)) {
      left.put(
          episode.id(), state.episodes().byId(episode.id()).map(selection::textLeft).orElse(""));
    }
    return new Preview(eraser, scope.owner(), selection, List.copyOf(facts), factIds, left);
  }

  /** Returns the facts of which nothing stays, be they shown now or withheld. */
  static List<FactHistory> factsOf(OwnerState state, Selection selection) {
    FactLedger withheld = new FactLedger();
    List<FactChange> changes = selection.all(FactChange.class);
    changes.stream().filter(change -> !state.holds(change.serial())).forEach(withheld::add);
    return Stream.concat(
            FactErasure.of(state.facts(), changes).gone().stream()
                .flatMap(first -> state.facts().historyOf(first.id()).stream()),
            withheld.lives().stream())
        .toList();
  }

  @Override
  public List<EpisodicEntry> episodes() {
    Set<String> ids = new HashSet<>();
    return selection.all(Episode.class).stream()
        .filter(episode -> ids.add(episode.id()))
        .sorted(comparingLong(Episode::place))
        .map(EpisodicEntry.class::cast)
        .toList();
  }

  @Override
  public String remainderOf(EpisodicEntry episode) {
    return left.getOrDefault(episode.id(), episode.text());
  }

  @Override
  public Forgetting keeping(String id) {
    if (!factIds.containsValue(id) && !left.containsKey(id)) {
      throw new IllegalArgumentException(
          "This preview has no fact or episode " + Quoting.quote(id) + ".");
    }
    Map<String, String> rest = new HashMap<>(left);
    rest.remove(id);
    return new Preview(
        eraser,
        owner,
        selection.erasing(item -> !factIds.getOrDefault(item.id(), item.id()).equals(id)),
        facts.stream().filter(fact -> !fact.id().equals(id)).toList(),
        factIds,
        rest);
  }

  @Override
  public Tally erase() {
    return eraser.take(
        owner,
        state -> {
          Selection rest = selection.erasing(item -> isUnchanged(item, state));
          // What is withheld by now has left its remainder already.
          rest.isWithheld |= rest.remainders.keySet().removeIf(serial -> !state.holds(serial));
          return rest;
        });
  }

  /** What has been erased since is passed over, but a new version may hold what was to go. */
  private static boolean isUnchanged(MemoryEntry item, OwnerState state) {
    boolean isThere = state.stored(item.serial()).filter(item::equals).isPresent();
    if (!isThere && item instanceof Episode && state.said().byId(item.id()).isPresent()) {
      throw new IllegalStateException("An episode has changed since this preview. Make a new one.");
    }
    return isThere;
  }
}
