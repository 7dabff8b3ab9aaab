package dev.engram4j.internal.memory;

import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.facts.FactChanges;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.FactProposal;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Decides which of an extractor's proposals become fact changes. */
public final class Proposals {
  private final UnaryOperator<String> redactor;
  private final KeyRules rules;
  private final Clock clock;

  public Proposals(UnaryOperator<String> redactor, KeyRules rules, Clock clock) {
    this.rules = rules;
    this.redactor = redactor;
    this.clock = clock;
  }

  /** Adds a fact change for each user's message, among the sources, that a proposal cites. */
  public void decide(
      OwnerState state, CommitBuilder change, List<FactProposal> proposals, List<Episode> sources) {
    decide(state, change, proposals, sources, Episode::time);
  }

  private void decide(
      OwnerState state,
      CommitBuilder change,
      List<FactProposal> proposals,
      List<Episode> sources,
      Function<Episode, Instant> saidAt) {
    Instant now = state.monotonic(clock.instant());
    for (FactProposal proposal : proposals) {
      FactDraft draft = proposal.fact();
      if (rules.isLocked(state.facts(), draft.key())) {
        continue;
      }
      for (Episode episode : sources) {
        if (episode.role() != Role.USER || !draft.episodeIds().contains(episode.id())) {
          continue;
        }
        Operation action =
            rules.operationFor(draft.key(), Operation.valueOf(proposal.action().name()));
        MemoryScope scope =
            action == Operation.RETRACT
                ? scopeHolding(state, episode.scope(), draft)
                : episode.scope();
        var occasion =
            new FactChanges.Occasion(
                change.nextSerial(),
                episode.place(),
                scope,
                orderedAt(
                    state,
                    FactKey.of(
                        scope.agent().orElse(null),
                        draft.subject().orElse(SemanticFact.USER),
                        draft.key()),
                    saidAt.apply(episode),
                    now),
                now,
                episode.id());
        FactChange proposed =
            FactChanges.of(
                action,
                draft.source().isPresent() ? draft : draft.source("extractor"),
                SemanticFact.Origin.STATED,
                occasion,
                redactor);
        change.add(rules.stamped(state.facts(), proposed));
      }
    }
  }

  /**
   * Decides on the local extractor's proposals. Its grammar cannot know what the application means
   * by a key that it has described, so proposals for those are dropped.
   *
   * @param saidAt gives the time at which each source was said
   */
  void decideLocal(
      OwnerState state,
      CommitBuilder change,
      List<FactProposal> proposals,
      List<Episode> sources,
      Function<Episode, Instant> saidAt) {
    List<FactProposal> understood =
        proposals.stream().filter(proposal -> !rules.isDescribed(proposal.fact().key())).toList();
    decide(state, change, understood, sources, saidAt);
  }

  /**
   * Returns the time by which a change is ordered. Nothing can have been said in the future, so a
   * date ahead counts as now, and what is said today follows whatever was stored with such a date.
   */
  private Instant orderedAt(OwnerState state, FactKey key, Instant said, Instant now) {
    boolean isOfToday = said.isAfter(clock.instant().minus(Duration.ofDays(1)));
    return isOfToday
        ? state.facts().pastAnyDatedAhead(key, said.isAfter(now) ? now : said, clock.instant())
        : said;
  }

  /**
   * Returns the scope in which to retract a value: that of all agents if only the shared key holds
   * it, and otherwise the episode's own.
   */
  private static MemoryScope scopeHolding(OwnerState state, MemoryScope scope, FactDraft draft) {
    FactKey own =
        FactKey.of(
            scope.agent().orElse(null), draft.subject().orElse(SemanticFact.USER), draft.key());
    return holds(state, own, draft) || !holds(state, own.withoutAgent(), draft)
        ? scope
        : Scopes.withoutAgent(scope);
  }

  private static boolean holds(OwnerState state, FactKey key, FactDraft draft) {
    String value = FactKey.normal(draft.value());
    return state.facts().lives(key).stream()
        .anyMatch(
            history ->
                history.ending() == null && FactKey.normal(history.fact().value()).equals(value));
  }
}
