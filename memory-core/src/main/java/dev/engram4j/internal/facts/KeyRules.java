package dev.engram4j.internal.facts;

import dev.engram4j.KeyDefinition;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import dev.engram4j.internal.support.Quoting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the application's declared keys mean for a write. Where a key is not declared, as in the
 * command and the MCP server, the lock and the pin that are stored with its values decide.
 */
public final class KeyRules {
  private final Map<String, KeyDefinition> byLetters = new LinkedHashMap<>();

  /** Refuses two definitions of one key. */
  public KeyRules(List<KeyDefinition> definitions) {
    for (KeyDefinition definition : definitions) {
      KeyDefinition earlier = byLetters.put(FactKey.letters(definition.name()), definition);
      if (earlier != null) {
        throw new IllegalArgumentException(
            "One key is declared twice, as %s and as %s. Remove one of them."
                .formatted(Quoting.quote(earlier.name()), Quoting.quote(definition.name())));
      }
    }
  }

  /** Returns the declared keys, in the order of their declaration. */
  public List<KeyDefinition> definitions() {
    return List.copyOf(byLetters.values());
  }

  private Optional<KeyDefinition> definitionOf(String key) {
    return byLetters.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(byLetters.get(FactKey.letters(key)));
  }

  /** Returns whether only the application may change a key of an owner. */
  public boolean isLocked(FactLedger facts, String key) {
    return definitionOf(key).map(KeyDefinition::isLocked).orElseGet(() -> facts.hasLock(key));
  }

  /** Returns whether a fact is the application's value of a locked key. */
  public boolean isLocked(Fact fact) {
    return fact.origin() == Origin.APPLICATION
        && definitionOf(fact.key()).map(KeyDefinition::isLocked).orElse(fact.isLocked());
  }

  /** Returns the error for a change to a locked key, in words that a model can pass on. */
  public static IllegalArgumentException refusal(String key) {
    return new IllegalArgumentException(
        "The key %s is locked: only the application changes it, whatever the user says. Nothing was changed."
            .formatted(Quoting.quote(key)));
  }

  /** Returns whether the application has given a key a meaning of its own. */
  public boolean isDescribed(String key) {
    return definitionOf(key).flatMap(KeyDefinition::description).isPresent();
  }

  /** Returns what an extractor's or a tool's put or add becomes, given how many values fit. */
  public Operation operationFor(String key, Operation proposed) {
    if (proposed != Operation.PUT && proposed != Operation.ADD) {
      return proposed;
    }
    return definitionOf(key)
        .map(definition -> definition.hasManyValues() ? Operation.ADD : Operation.PUT)
        .orElse(proposed);
  }

  /** Returns a new fact change with the pin and the lock that its key calls for. */
  public FactChange stamped(FactLedger facts, FactChange change) {
    if (!change.asserts()) {
      return change;
    }
    boolean pinned =
        change.pinned()
            || definitionOf(change.key()).filter(KeyDefinition::isPinned).isPresent()
            || (change.action() == Operation.PUT && replacesPinned(facts, change));
    return change.with(pinned, isLocked(facts, change.key()));
  }

  private static boolean replacesPinned(FactLedger facts, FactChange put) {
    FactKey own = FactKey.of(put);
    String value = FactKey.normal(put.value());
    return Stream.of(own, own.withoutAgent())
        .flatMap(key -> facts.livesFrom(key, put.saidAt(), List.of()).stream())
        .map(FactHistory::fact)
        .filter(fact -> fact.isPinned() && fact.holds(put.saidAt()))
        .anyMatch(fact -> !FactKey.normal(fact.value()).equals(value));
  }
}
