package dev.engram4j.internal.engine;

import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.Limits;
import dev.engram4j.internal.Quoting;
import dev.engram4j.internal.Scopes;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.Life;
import dev.engram4j.internal.facts.Lifecycle;
import dev.engram4j.internal.facts.Statements;
import dev.engram4j.internal.journal.Statement;
import dev.engram4j.internal.journal.Statement.Action;
import dev.engram4j.internal.owner.Change;
import dev.engram4j.internal.owner.OwnerState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The application's changes to one key, within one plan. */
final class FactWrite {
  private final OwnerState state;
  private final Change change;
  private final Capture capture;
  private final Instant now;
  private final List<Statement> added = new ArrayList<>();

  FactWrite(Context context, OwnerState state, Change change) {
    this.state = state;
    this.change = change;
    this.capture = context.capture();
    this.now = state.monotonic(context.clock().instant());
  }

  /** States a value, unless that would only repeat an earlier write, and returns its fact. */
  Fact state(Action action, FactDraft draft, MemoryScope scope) {
    Instant saidAt = draft.validFrom().orElse(now);
    if (saidAt.isAfter(now)) {
      throw new IllegalArgumentException(
          "A fact cannot start in the future ("
              + saidAt
              + "). Write it once it is true, or record the plan as a fact of its own.");
    }
    Limits.atMost(
        "owner " + scope.owner(),
        state.size() + 1L,
        Limits.MEMORIES_PER_OWNER,
        "memories with this write");
    List<Statement> wanted = new ArrayList<>();
    if (draft.episodeIds().isEmpty()) {
      wanted.add(
          Statements.of(
              action, draft, Origin.APPLICATION, occasion(scope, saidAt, null), capture::redact));
    }
    for (String id : draft.episodeIds()) {
      if (state
          .episodes()
          .byId(id)
          .filter(episode -> Scopes.sees(change.scope(), episode.scope()))
          .isEmpty()) {
        throw new IllegalArgumentException(
            "The fact rests on "
                + Quoting.quote(id)
                + ", and no episode of "
                + change.scope()
                + " has that id.");
      }
      wanted.add(
          Statements.of(
              action, draft, Origin.APPLICATION, occasion(scope, saidAt, id), capture::redact));
    }
    Statement last = wanted.get(wanted.size() - 1);
    Optional<Life> repeated =
        livesOf(FactKey.of(last)).stream()
            .filter(
                life ->
                    wanted.stream()
                        .allMatch(
                            statement -> repeats(statement, life, draft.validFrom().isPresent())))
            .findFirst();
    if (repeated.isPresent()) {
      return repeated.get().fact();
    }
    wanted.forEach(this::add);
    return factOf(last);
  }

  /** Ends, pins or unpins a fact. */
  Statement note(Action action, Fact fact) {
    // Whatever said the fact may have dated it ahead of this clock.
    Instant saidAt = fact.time().isAfter(now) ? fact.time() : now;
    return add(Statements.about(fact, action, occasion(scopeOf(fact), saidAt, null)));
  }

  MemoryScope scope() {
    return change.scope();
  }

  /** Returns the caller's scope under the agent, or none, that a fact belongs to. */
  MemoryScope scopeOf(Fact fact) {
    return fact.scope().agent().isPresent() ? change.scope() : Scopes.withoutAgent(change.scope());
  }

  /** Returns the fact that a statement of this write belongs to. */
  Fact factOf(Statement statement) {
    return livesOf(FactKey.of(statement)).stream()
        .filter(life -> life.statements().contains(statement))
        .findFirst()
        .orElseThrow()
        .fact();
  }

  private boolean repeats(Statement statement, Life life, boolean dated) {
    if (dated) {
      return life.statements().stream()
          .anyMatch(
              earlier ->
                  earlier.saidAt().equals(statement.saidAt())
                      && gist(earlier).equals(gist(statement)));
    }
    boolean alone =
        statement.action() != Action.PUT
            || livesOf(FactKey.of(statement)).stream()
                .allMatch(other -> other.equals(life) || !other.fact().holds(now));
    Fact fact = life.fact();
    return alone
        && fact.holds(now)
        && fact.text().equals(statement.text())
        && fact.validUntil().equals(Optional.ofNullable(statement.expiresAt()))
        && (fact.isPinned() || !statement.pinned())
        && life.statements().stream().anyMatch(earlier -> gist(earlier).equals(gist(statement)));
  }

  private static List<Object> gist(Statement s) {
    return Arrays.asList(
        s.action(),
        s.scope(),
        s.value(),
        s.text(),
        s.origin(),
        s.expiresAt(),
        s.confidence(),
        s.importance(),
        s.pinned(),
        s.episodeId());
  }

  private List<Life> livesOf(FactKey key) {
    if (added.isEmpty()) {
      return state.facts().lives(key);
    }
    List<Statement> statements = new ArrayList<>(state.facts().statements(key));
    statements.addAll(added);
    return Lifecycle.fold(statements);
  }

  private Statement add(Statement statement) {
    added.add(statement);
    return change.add(statement);
  }

  private Statements.Occasion occasion(
      MemoryScope scope, Instant saidAt, @Nullable String episodeId) {
    long serial = change.nextSerial();
    return new Statements.Occasion(serial, serial, scope, saidAt, now, episodeId);
  }
}
