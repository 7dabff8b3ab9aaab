package dev.engram4j.internal.facts;

import static java.util.Comparator.comparing;

import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.SemanticFact.Status;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Folds one key's fact changes into its facts. These rules give stored fact changes their meaning,
 * so they belong to the stored format: a new rule needs a new action.
 */
final class Lifecycle {
  /** The order in which fact changes were said. */
  static final Comparator<FactChange> ORDER =
      comparing(FactChange::saidAt)
          .thenComparingLong(FactChange::place)
          .thenComparingLong(FactChange::serial);

  /** When another conversation repeats a fact, (1 - confidence) is multiplied by this. */
  private static final double DOUBT_LEFT = 0.7;

  private final List<FactBuilder> all = new ArrayList<>();

  /** By value, the facts that a later change can still reach. */
  private final Map<String, FactBuilder> open = new HashMap<>();

  Lifecycle(Collection<FactChange> changes) {
    changes.stream().sorted(ORDER).forEachOrdered(this::apply);
  }

  /** Returns the facts, oldest first. Whether one has expired is left to {@link Fact#at}. */
  static List<FactHistory> fold(Collection<FactChange> changes) {
    return new Lifecycle(changes).histories();
  }

  /** Takes a change that follows all the others in {@link #ORDER}. */
  void apply(FactChange change) {
    String value = FactKey.normal(change.value());
    FactBuilder same = open.remove(value);
    if (same != null && same.expiredBy(change.saidAt())) {
      same = null;
    }
    if (change.action() == Operation.PUT) {
      open.values().forEach(other -> other.end(change));
      open.clear();
    }
    if (same == null && change.asserts()) {
      same = new FactBuilder(change);
      all.add(same);
    }
    if (same == null) {
      return;
    }
    if (change.action() == Operation.RETRACT || change.action() == Operation.SUPERSEDE) {
      same.end(change);
    } else {
      same.add(change);
      open.put(value, same);
    }
  }

  /** Returns all facts, oldest first. */
  List<FactHistory> histories() {
    return all.stream().map(FactBuilder::history).toList();
  }

  /** Returns the facts that a later change can still reach, oldest first. */
  List<FactHistory> openHistories() {
    return open.values().stream()
        .sorted(comparing(fact -> fact.first, ORDER))
        .map(FactBuilder::history)
        .toList();
  }

  private static final class FactBuilder {
    final List<FactChange> changes = new ArrayList<>(1);
    final FactChange first;
    FactChange latest;
    @Nullable FactChange ending;
    private @Nullable FactHistory built;

    FactBuilder(FactChange first) {
      this.first = first;
      this.latest = first;
    }

    boolean expiredBy(Instant time) {
      return latest.expiresAt() != null && !latest.expiresAt().isAfter(time);
    }

    void end(FactChange change) {
      if (!expiredBy(change.saidAt())) {
        ending = change;
        built = null;
      }
    }

    void add(FactChange change) {
      changes.add(change);
      latest = change.asserts() ? change : latest;
      built = null;
    }

    FactHistory history() {
      if (built == null) {
        built = build();
      }
      return built;
    }

    private FactHistory build() {
      FactChange wording = first;
      boolean pinned = false;
      double confidence = 0;
      double importance = 0;
      Set<Optional<String>> conversations = new HashSet<>();
      Set<String> episodes = new LinkedHashSet<>();
      for (FactChange change : changes) {
        if (!change.asserts()) {
          pinned = change.action() == Operation.PIN;
          continue;
        }
        // Only the application can reword, pin or lock an existing fact. An extractor only
        // corroborates it.
        boolean overrides = change.origin() == Origin.APPLICATION;
        boolean isSame =
            change.text().equals(wording.text())
                && change.value().equals(wording.value())
                && change.locked() == wording.locked();
        if (overrides && !isSame) {
          wording = change;
        }
        boolean corroborates =
            conversations.add(change.scope().conversation()) && conversations.size() > 1;
        confidence =
            Math.max(
                change.confidence(), corroborates ? 1 - (1 - confidence) * DOUBT_LEFT : confidence);
        importance = Math.max(importance, change.importance());
        pinned |= change.pinned() && (overrides || change.equals(first));
        if (change.episodeId() != null) {
          episodes.add(change.episodeId());
        }
      }
      Fact fact =
          new Fact(
              wording.serial(),
              first.id(),
              first.scope(),
              first.subject(),
              first.key(),
              wording.value(),
              wording.text(),
              status(),
              wording.origin(),
              latest.saidAt(),
              first.validFrom(),
              validUntil(),
              first.recordedAt(),
              confidence,
              importance,
              pinned,
              wording.locked(),
              latest.action() == Operation.PUT,
              List.copyOf(episodes),
              Optional.ofNullable(first.source()));
      return new FactHistory(fact, List.copyOf(changes), ending);
    }

    private Status status() {
      if (ending == null) {
        return Status.CURRENT;
      }
      return ending.action() == Operation.RETRACT ? Status.RETRACTED : Status.SUPERSEDED;
    }

    private Optional<Instant> validUntil() {
      if (ending == null) {
        return Optional.ofNullable(latest.expiresAt());
      }
      return Optional.of(
          ending.validFrom().isAfter(first.validFrom()) ? ending.validFrom() : first.validFrom());
    }
  }
}
