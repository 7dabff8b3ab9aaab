package dev.engram4j.internal.memory;

import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.facts.FactChanges;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The ways in which a conversation ends: it starts anew, or it is erased. */
public record ConversationEnds(OwnerCache owners, Eraser eraser) {
  /**
   * Has the digest start anew. If the conversation is its own owner, the model gets none of its
   * memories again, though they stay stored.
   */
  public void startAnew(MemoryScope scope, boolean emptiesWindow) {
    owners.write(
        Scopes.requireConversation(scope),
        (state, change) -> {
          MemoryScope conversation = change.scope();
          if (emptiesWindow) {
            new WindowEditor(state, conversation).set(change, List.of());
          }
          String clearing = OwnerState.clearing(conversation);
          if (state.episodes().conversation(conversation).higherKey(state.progress(clearing))
              != null) {
            change.add(new Entry.Progress(clearing, state.lastSerial()));
            if (Scopes.isUnnamed(conversation)) {
              withholdAll(state, change);
            }
          }
          return true;
        });
  }

  /** Erases a conversation, in every service if the scope names no agent. */
  public Counts erase(MemoryScope scope) {
    MemoryScope conversation = Scopes.requireConversation(scope);
    return owners.read(conversation, state -> placesOf(conversation, state)).stream()
        .map(eraser::eraseConversation)
        .reduce(Counts.NONE, Counts::plus);
  }

  /** Returns a conversation, and the same in each service that has a part in it. */
  private static List<MemoryScope> placesOf(MemoryScope conversation, OwnerState state) {
    Set<String> agents = new HashSet<>(state.episodes().agents());
    state.windows().conversations().forEach(window -> window.agent().ifPresent(agents::add));
    return Scopes.andServices(conversation, agents).toList();
  }

  /** What the application itself has put was never part of the conversation, and stays. */
  private static void withholdAll(OwnerState state, CommitBuilder change) {
    change.add(Withholdings.upTo(state.lastSerial(), change.scope()));
    for (Fact fact : state.facts().current(change.scope(), false, change.now())) {
      if (fact.origin() != SemanticFact.Origin.APPLICATION
          && fact.scope().agent().equals(change.scope().agent())) {
        long serial = change.nextSerial();

        Instant at = Collections.max(List.of(state.monotonic(change.now()), fact.time()));
        var occasion =
            new FactChanges.Occasion(serial, serial, change.scope(), at, change.now(), null);
        change.add(FactChanges.about(fact, FactChange.Operation.RETRACT, occasion));
      }
    }
  }
}
