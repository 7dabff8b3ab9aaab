package dev.engram4j.internal.facts;

import static java.util.Objects.requireNonNullElseGet;

import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Status;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One owner's fact changes, and the facts that follow from them. Either one thread changes it or
 * many read it.
 */
public final class FactLedger {
  private final NavigableMap<Long, FactChange> bySerial = new TreeMap<>();
  private final Map<String, FactChange> byId = new HashMap<>();
  private final Map<FactKey, KeyLedger> byKey = new LinkedHashMap<>();

  /** The keys that have a fact change with a lock, which most owners have few or none of. */
  private final Set<FactKey> onceLocked = new HashSet<>();

  private volatile @Nullable List<FactHistory> allHistories;
  private volatile @Nullable CachedView cached;
  private long weight;

  /**
   * The last result of {@link #standing}, with the readers and the period for which it is valid.
   */
  private record CachedView(
      VisibleFacts standing,
      Optional<String> agent,
      boolean allAgents,
      Instant from,
      Instant until) {
    boolean serves(MemoryScope reader, boolean readsAll, Instant now) {
      return agent.equals(reader.agent())
          && allAgents == readsAll
          && !now.isBefore(from)
          && now.isBefore(until);
    }
  }

  /** Adds a fact change, and returns whether it was new. */
  public boolean add(FactChange change) {
    if (bySerial.putIfAbsent(change.serial(), change) != null) {
      return false;
    }
    byId.put(change.id(), change);
    FactKey key = FactKey.of(change);
    byKey.computeIfAbsent(key, first -> new KeyLedger()).add(change);
    if (change.locked()) {
      onceLocked.add(key);
    }
    changed();
    weight += weigh(change);
    return true;
  }

  /** Removes the fact changes with these serials, and returns them. */
  public List<FactChange> remove(Set<Long> serials) {
    List<FactChange> removed = new ArrayList<>();
    Set<FactKey> keys = new HashSet<>();
    for (Long serial : serials) {
      FactChange change = bySerial.remove(serial);
      if (change != null) {
        byId.remove(change.id(), change);
        removed.add(change);
        keys.add(FactKey.of(change));
        weight -= weigh(change);
      }
    }
    for (FactKey key : keys) {
      KeyLedger rest = of(key).without(serials);
      byKey.put(key, rest);
      if (rest.isEmpty()) {
        byKey.remove(key);
        onceLocked.remove(key);
      }
      changed();
    }
    return removed;
  }

  private void changed() {
    allHistories = null;
    cached = null;
  }

  /** Returns all fact changes by serial. */
  public NavigableMap<Long, FactChange> changes() {
    return Collections.unmodifiableNavigableMap(bySerial);
  }

  private KeyLedger of(FactKey key) {
    return requireNonNullElseGet(byKey.get(key), KeyLedger::new);
  }

  /**
   * Returns whether the application's last value of a key was written with a lock, under any agent,
   * subject or spelling. The lock outlasts that value's end.
   */
  public boolean hasLock(String key) {
    return onceLocked.stream()
        .filter(locked -> FactKey.letters(locked.key()).equals(FactKey.letters(key)))
        .flatMap(locked -> of(locked).lastOfApplication().stream())
        .max(Comparator.comparingLong(FactChange::serial))
        .filter(FactChange::locked)
        .isPresent();
  }

  /**
   * Returns the time to give a new change, so that it also follows any that is dated in the future.
   */
  public Instant pastAnyDatedAhead(FactKey key, Instant time, Instant now) {
    Instant last = of(key).lastSaid();
    return last.isAfter(now) && last.isAfter(time) ? last : time;
  }

  /** Returns whether a change was said after all that its key has. */
  public boolean isNewest(FactChange change) {
    return of(FactKey.of(change)).follows(change);
  }

  /** Returns the fact change with this id. */
  public Optional<FactChange> change(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Returns one key's facts, oldest first. */
  public List<FactHistory> lives(FactKey key) {
    return of(key).lives();
  }

  /**
   * Returns, oldest first, the facts of a key that hold or are changed at or after a time, and
   * perhaps others too. If the time is after the key's last change, its past is not read.
   *
   * @param added changes that are not stored yet, which are treated as though they were
   */
  public List<FactHistory> livesFrom(FactKey key, Instant time, List<FactChange> added) {
    return of(key).livesFrom(time, added);
  }

  /** Returns all facts, key by key. */
  public List<FactHistory> lives() {
    List<FactHistory> histories = allHistories;
    if (histories == null) {
      histories = byKey.keySet().stream().flatMap(key -> lives(key).stream()).toList();
      allHistories = histories;
    }
    return histories;
  }

  /**
   * Finds a fact by the id of any of its changes. A fact has the id of its earliest change, so an
   * old id must still work after an earlier change is imported.
   */
  public Optional<FactHistory> historyOf(String id) {
    return change(id)
        .flatMap(
            change ->
                lives(FactKey.of(change)).stream()
                    .filter(history -> history.changes().contains(change))
                    .findFirst());
  }

  /** Returns the facts that hold now and that a reader sees. */
  public List<Fact> current(MemoryScope reader, boolean allAgents, Instant now) {
    Moment present = new Moment(now, true);
    List<FactHistory> lives =
        byKey.values().stream().flatMap(key -> key.livesFrom(now, List.of()).stream()).toList();
    return currentAmong(visible(lives, reader, allAgents, present), reader, allAgents);
  }

  /**
   * Returns a reader's current and ended facts. The result for the present is cached, since every
   * recall needs it.
   */
  public VisibleFacts standing(MemoryScope reader, boolean allAgents, Moment moment) {
    CachedView last = cached;
    if (last != null && moment.isPresent() && last.serves(reader, allAgents, moment.time())) {
      return last.standing();
    }
    List<Fact> visible = visible(lives(), reader, allAgents, moment);
    List<Fact> ended = visible.stream().filter(fact -> fact.status() != Status.CURRENT).toList();
    VisibleFacts standing = new VisibleFacts(currentAmong(visible, reader, allAgents), ended);
    if (moment.isPresent()) {
      cached =
          new CachedView(
              standing, reader.agent(), allAgents, moment.time(), nextExpiry(moment.time()));
    }
    return standing;
  }

  private Instant nextExpiry(Instant now) {
    Instant next = Instant.MAX;
    for (FactHistory history : lives()) {
      Instant end = history.fact().validUntil().orElse(next);
      next = end.isAfter(now) && end.isBefore(next) ? end : next;
    }
    return next;
  }

  /** Returns the facts that a reader sees, each with its status at the moment. */
  private static List<Fact> visible(
      List<FactHistory> lives, MemoryScope reader, boolean allAgents, Moment moment) {
    List<Fact> facts = new ArrayList<>();
    for (FactHistory history : lives) {
      Fact fact = moment.see(history.fact());
      if (fact != null && (allAgents || Scopes.sees(reader, fact.scope()))) {
        facts.add(fact);
      }
    }
    return facts;
  }

  /** Returns the facts that hold, less any that another replaces for a reader with an agent. */
  public static List<Fact> currentAmong(List<Fact> facts, MemoryScope reader, boolean allAgents) {
    List<Fact> current = facts.stream().filter(fact -> fact.status() == Status.CURRENT).toList();
    return allAgents || reader.agent().isEmpty() ? current : withoutShadowed(current);
  }

  /**
   * An agent sees its own facts and the shared ones. Where both have a key, this drops the values
   * stated before the latest put of either.
   */
  private static List<Fact> withoutShadowed(List<Fact> facts) {
    Map<List<String>, Fact> latestPut = new HashMap<>();
    for (Fact fact : facts) {
      if (fact.singleValued()) {
        latestPut.merge(fact.slot(), fact, (a, b) -> Fact.BY_TIME.compare(a, b) > 0 ? a : b);
      }
    }
    return facts.stream()
        .filter(fact -> Fact.BY_TIME.compare(fact, latestPut.getOrDefault(fact.slot(), fact)) >= 0)
        .toList();
  }

  /** Estimates the heap in bytes. */
  public long weight() {
    return weight;
  }

  private static long weigh(FactChange change) {
    return 1_100 + 2L * (change.value().length() + change.text().length());
  }
}
