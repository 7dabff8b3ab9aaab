package dev.engram4j.internal.memory;

import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactChanges;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Quoting;
import dev.engram4j.internal.support.Scopes;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The application's changes to one key, within one attempt at a commit. */
final class FactWrite {
  private final OwnerState state;
  private final CommitBuilder change;
  private final Capture capture;
  private final KeyRules rules;
  private final Instant now;
  private final List<FactChange> added = new ArrayList<>();

  FactWrite(Capture capture, KeyRules rules, OwnerState state, CommitBuilder change) {
    this.state = state;
    this.change = change;
    this.capture = capture;
    this.rules = rules;
    this.now = state.monotonic(change.now());
  }

  /** States a value, unless that would only repeat an earlier write, and returns its fact. */
  Fact state(Operation action, FactDraft draft) {
    return state(action, draft, change.scope());
  }

  /** States a value in place of a current fact, and returns the new fact. */
  Fact correct(Fact old, FactDraft replacement) {
    // The key may have gained other values since this one was put, and another put would end them.
    long values =
        state.facts().current(change.scope(), false, change.now()).stream()
            .filter(fact -> fact.key().equals(old.key()))
            .filter(fact -> fact.subject().equalsIgnoreCase(old.subject()))
            .count();
    boolean alone = old.singleValued() && values == 1;
    // Ending the old value tells a correction from a put, which is the application's own word.
    if ((!alone || replacement.validFrom().isEmpty())
        && !FactKey.normal(old.value()).equals(FactKey.normal(replacement.value()))) {
      note(Operation.SUPERSEDE, old);
    }
    return state(alone ? Operation.PUT : Operation.ADD, inPlaceOf(old, replacement), scopeOf(old));
  }

  /** Returns the replacement under the old fact's key, keeping whatever it does not set itself. */
  private static FactDraft inPlaceOf(Fact old, FactDraft given) {
    FactDraft draft =
        FactDraft.of(old.key(), given.value())
            .subject(old.subject())
            .importance(given.importance().orElse(old.importance()))
            .episodeIds(given.episodeIds());
    draft = given.text().map(draft::text).orElse(draft);
    draft = given.expiresAt().or(old::validUntil).map(draft::expiresAt).orElse(draft);
    draft = given.origin().map(draft::origin).orElse(draft);
    draft = given.source().map(draft::source).orElse(draft);
    draft =
        given.confidence().isPresent() ? draft.confidence(given.confidence().getAsDouble()) : draft;
    return given.isPinned() || old.isPinned() ? draft.pinned() : draft;
  }

  private Fact state(Operation action, FactDraft draft, MemoryScope scope) {
    requireAllowed(draft);
    Instant saidAt = draft.validFrom().orElse(now);
    if (saidAt.isAfter(now)) {
      throw new IllegalArgumentException(
          "A fact cannot start in the future ("
              + saidAt
              + "). Write it once it is true, or record the plan as a fact of its own.");
    }
    if (draft.validFrom().isEmpty()) {
      saidAt = state.facts().pastAnyDatedAhead(Proposals.keyOf(draft, scope), now, now);
    }
    Limits.atMost(
        "owner " + scope.owner(),
        state.size() + 1L,
        Limits.MEMORIES_PER_OWNER,
        "memories with this write");
    List<FactChange> wanted = new ArrayList<>();
    if (draft.episodeIds().isEmpty()) {
      wanted.add(stated(action, draft, occasion(scope, saidAt, null)));
    }
    for (String id : draft.episodeIds()) {
      if (state.episodes().byId(change.scope(), id).isEmpty()) {
        throw new IllegalArgumentException(
            "The fact rests on %s, and no episode of %s has that id."
                .formatted(Quoting.quote(id), change.scope()));
      }
      wanted.add(stated(action, draft, occasion(scope, saidAt, id)));
    }
    FactChange last = wanted.get(wanted.size() - 1);
    boolean dated = draft.validFrom().isPresent();
    for (FactHistory history : historiesOf(FactKey.of(last), dated ? saidAt : now)) {
      if (wanted.stream().allMatch(each -> repeats(each, history, dated))) {
        return history.fact();
      }
    }
    wanted.forEach(this::add);
    return factOf(last);
  }

  private void requireAllowed(FactDraft draft) {
    if (!rules.isLocked(state.facts(), draft.key())) {
      return;
    }
    if (draft.origin().orElse(Origin.APPLICATION) != Origin.APPLICATION) {
      throw KeyRules.refusal(draft.key());
    }
    if (!draft.episodeIds().isEmpty()) {
      throw new IllegalArgumentException(
          "The key %s is locked, so its value cannot rest on episodes: a user could have it erased with them. Leave out the episode ids."
              .formatted(Quoting.quote(draft.key())));
    }
  }

  /** Ends, pins or unpins a fact. */
  FactChange note(Operation action, Fact fact) {
    // The fact may be dated ahead of this clock, and this change must sort after it.
    Instant saidAt = fact.time().isAfter(now) ? fact.time() : now;
    return add(FactChanges.about(fact, action, occasion(scopeOf(fact), saidAt, null)));
  }

  /** Returns the caller's scope under the agent, or none, that a fact belongs to. */
  private MemoryScope scopeOf(Fact fact) {
    return Scopes.underAgentOf(fact.scope(), change.scope());
  }

  /** Returns the fact that a fact change of this write belongs to. */
  Fact factOf(FactChange factChange) {
    return historiesOf(FactKey.of(factChange), now).stream()
        .filter(history -> history.changes().contains(factChange))
        .findFirst()
        .orElseThrow()
        .fact();
  }

  private FactChange stated(Operation action, FactDraft draft, FactChanges.Occasion occasion) {
    return rules.stamped(
        state.facts(),
        FactChanges.of(action, draft, Origin.APPLICATION, occasion, capture::redact));
  }

  /** Returns whether a change would add nothing to a fact, which makes writes idempotent. */
  private boolean repeats(FactChange factChange, FactHistory history, boolean dated) {
    if (dated) {
      return history.changes().stream()
          .anyMatch(
              earlier ->
                  earlier.saidAt().equals(factChange.saidAt()) && covers(earlier, factChange));
    }
    boolean alone =
        factChange.action() != Operation.PUT
            || historiesOf(FactKey.of(factChange), now).stream()
                .allMatch(other -> other.equals(history) || !other.fact().holds(now));
    Fact fact = history.fact();
    // Under a deadline, an application keeps a fact by writing it again.
    boolean renews = change.hasDeadline() && fact.time().isBefore(now.minus(Duration.ofHours(1)));
    return alone
        && !renews
        && fact.holds(now)
        && fact.text().equals(factChange.text())
        && fact.validUntil().equals(Optional.ofNullable(factChange.expiresAt()))
        && fact.isLocked() == factChange.locked()
        && (fact.isPinned() || !factChange.pinned())
        && history.changes().stream().anyMatch(earlier -> covers(earlier, factChange));
  }

  /** The earlier change may have taken its pin from the value that it replaced. */
  private static boolean covers(FactChange earlier, FactChange later) {
    return gist(earlier).equals(gist(later)) && (earlier.pinned() || !later.pinned());
  }

  private static List<Object> gist(FactChange s) {
    return Arrays.asList(
        s.action(),
        s.scope(),
        s.value(),
        s.text(),
        s.origin(),
        s.expiresAt(),
        s.confidence(),
        s.importance(),
        s.locked(),
        s.episodeId());
  }

  private List<FactHistory> historiesOf(FactKey key, Instant from) {
    return state.facts().livesFrom(key, from, added);
  }

  private FactChange add(FactChange factChange) {
    added.add(factChange);
    return change.add(factChange);
  }

  private FactChanges.Occasion occasion(
      MemoryScope scope, Instant saidAt, @Nullable String episodeId) {
    long serial = change.nextSerial();
    return new FactChanges.Occasion(serial, serial, scope, saidAt, now, episodeId);
  }
}
