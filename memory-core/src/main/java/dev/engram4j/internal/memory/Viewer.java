package dev.engram4j.internal.memory;

import dev.engram4j.MemoryItem;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.Moment;
import dev.engram4j.internal.facts.VisibleFacts;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.recall.Corpus;
import dev.engram4j.internal.recall.SearchIndex;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Scopes;
import java.time.ZonedDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Decides which of an owner's memories a query may see, given who asks and when. */
record Viewer(MemoryScope scope, Query query, ZonedDateTime now) {

  /** Returns the same viewer in a shared space, under the space's agent or else its own. */
  Viewer in(MemoryScope space) {
    return new Viewer(space.agent().or(scope::agent).map(space::agent).orElse(space), query, now);
  }

  /** Returns what ranking may see. A memory is left out if any of the tests hides it. */
  Corpus corpus(
      OwnerState state,
      SearchIndex index,
      Predicate<Episode> inWindow,
      List<Predicate<MemoryItem>> hidden) {
    boolean seesAll =
        query.readsAllAgents()
            || state.episodes().agents().stream()
                .allMatch(agent -> scope.agent().filter(agent::equals).isPresent());

    Predicate<MemoryItem> isShown = hidden.stream().reduce(any -> false, Predicate::or).negate();
    VisibleFacts facts = facts(state);
    return new Corpus(
        index,
        hidden.isEmpty() ? facts : facts.only(isShown),
        state.episodes()::byId,
        fact ->
            state
                .facts()
                .historyOf(fact.id())
                .map(FactHistory::ending)
                .map(FactChange::episodeId)
                .flatMap(state.episodes()::byId),
        episode -> (seesAll || Scopes.sees(scope, episode.scope())) && isShown.test(episode),
        query.filter().orElse(any -> true)::test,
        inWindow,
        state::recallCount);
  }

  /** Returns the pinned facts that a chat may be shown, in the order of their serials. */
  List<Fact> pinnedFacts(OwnerState state) {
    return facts(state).current().stream()
        .filter(fact -> fact.isPinned() && !isOfOtherService(fact))
        .sorted(Comparator.comparingLong(Fact::serial))
        .toList();
  }

  /**
   * A chat recalls nothing that was said across a service's border. The application's own records
   * cross it.
   */
  boolean isOfOtherService(MemoryItem item) {
    boolean wasSaid =
        item instanceof Episode episode
            ? episode.role() == Role.USER
                || episode.role() == Role.ASSISTANT
                || episode.role() == Role.TOOL
            : ((Fact) item).origin() != SemanticFact.Origin.APPLICATION;
    return Scopes.isInService(item.scope())
        ? !item.scope().agent().equals(scope.agent())
        : wasSaid && Scopes.isInService(scope);
  }

  private VisibleFacts facts(OwnerState state) {
    Moment moment = new Moment(now.toInstant(), query.at().isEmpty());
    return state.facts().standing(scope, query.readsAllAgents(), moment);
  }
}
