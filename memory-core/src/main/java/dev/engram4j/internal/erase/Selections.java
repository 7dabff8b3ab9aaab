package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Scopes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What each of the application's ways of taking away selects, before any copies. */
public final class Selections {
  private Selections() {}

  /** Selects the episode with an id, or the fact with every statement of the same value. */
  public static Selection item(OwnerState state, MemoryScope scope, String id) {
    Selection selection = new Selection(Fate.ERASE);
    state
        .said()
        .byId(scope, id)
        .ifPresent(episode -> withAnswers(selection, state, List.of(episode)));
    for (FactChange chosen : state.withId(FactChange.class, id)) {
      if (Scopes.sees(scope, chosen.scope())) {
        selection.add(
            state
                .stored(FactChange.class)
                .filter(other -> other.key().equals(chosen.key()) && isSameValue(other, chosen))
                .toList());
        selection.targets.add(targetOf(chosen));
      }
    }
    return selection;
  }

  /** Selects an episode whose text is to be replaced by another. */
  public static Selection correction(OwnerState state, Episode old, String text) {
    Selection selection = new Selection(Fate.ERASE);
    selection.retold = text;
    withAnswers(selection, state, List.of(old));
    return selection;
  }

  /** Selects a fact with the values that it replaced, wherever its agents mention them. */
  public static Selection fact(OwnerState state, MemoryScope scope, String id) {
    Selection selection = new Selection(Fate.ERASE);
    state
        .facts()
        .historyOf(id)
        .filter(life -> Scopes.sees(scope, life.fact().scope()))
        .ifPresent(
            life -> {
              MemoryScope own = life.fact().scope();
              selection.targets.add(targetOf(life.changes().get(0)));
              withReplaced(state, life).forEach(each -> selection.add(each.changes()));
              selection.searched =
                  other -> own.agent().isEmpty() || Scopes.sees(own, other.scope());
            });
    return selection;
  }

  /** Selects a turn, as though it had never been said. */
  public static Selection turn(OwnerState state, MemoryScope scope, String turnId) {
    Selection selection = new Selection(Fate.UNSAY);
    selection.add(state.said().turn(scope, turnId)).add(state.episodes().turn(scope, turnId));
    state.windows().slots(Scopes.conversationOf(scope)).stream()
        .filter(slot -> turnId.equals(slot.turnId()))
        .forEach(slot -> selection.slots.add(slot.serial()));
    return selection;
  }

  /** Selects a conversation, and stops its turns even if nothing of it is stored yet. */
  static Selection conversation(OwnerState state, MemoryScope conversation) {
    Selection selection = window(conversation, Fate.ERASE);
    selection.targets.add(Marker.Reach.conversation(conversation));
    withAnswers(selection, state, state.said().conversation(conversation).values());
    return selection.add(
        state
            .stored(FactChange.class)
            .filter(fact -> Scopes.conversationOf(fact.scope()).equals(conversation))
            .toList());
  }

  static Selection window(MemoryScope conversation, Fate fate) {
    Selection selection = new Selection(fate);
    selection.windows.add(conversation);
    return selection;
  }

  /** Selects what some withholdings hold, to erase it for good. */
  public static Selection withheld(OwnerState state, Predicate<Withholding> chosen) {
    Selection selection = new Selection(Fate.ERASE);
    state.withheld().withholdings().values().stream()
        .filter(chosen)
        .forEach(withholding -> selection.add(state.withheld().of(withholding)));
    selection.isWithheld = true;
    return Copies.ofWithheld(state, selection);
  }

  /** Adds every version of some episodes. Later answers may have repeated their facts. */
  private static void withAnswers(Selection to, OwnerState state, Collection<Episode> episodes) {
    to.add(episodes);
    episodes.forEach(one -> to.add(state.episodes().byId(one.id()).stream().toList()));
    long first = episodes.stream().mapToLong(Episode::place).min().orElse(Long.MAX_VALUE);
    to.searched =
        other -> other.place() > first && (other.role() == Role.ASSISTANT || other.isSummary());
  }

  /** Returns a fact, and each earlier value that a put or a correction ended to make way for it. */
  static Set<FactHistory> withReplaced(OwnerState state, FactHistory chosen) {
    List<FactHistory> lives = new ArrayList<>(List.of(chosen));
    for (int next = 0; next < lives.size(); next++) {
      FactHistory life = lives.get(next);
      FactChange first = life.changes().get(0);
      for (FactHistory other : state.facts().lives(FactKey.of(first))) {
        boolean belongs =
            life.changes().stream().anyMatch(change -> change.equals(other.ending()))
                || life.corrects(other)
                || isSameValue(other.changes().get(0), first);
        if (belongs && !lives.contains(other)) {
          lives.add(other);
        }
      }
    }
    return Set.copyOf(lives);
  }

  /** Returns what a marker says of an erased fact, for a {@link LateTurn} that states it. */
  static long targetOf(FactChange fact) {
    return Marker.Reach.fact(fact.key(), FactKey.normal(fact.value()));
  }

  private static boolean isSameValue(FactChange one, FactChange other) {
    return FactKey.of(one).equals(FactKey.of(other))
        && FactKey.normal(one.value()).equals(FactKey.normal(other.value()));
  }
}
