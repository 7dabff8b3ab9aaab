package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.RecentErasures;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.Names;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * When each tenant was last erased, and up to when it was purged. An owner with nothing stored gets
 * no marker from either, so only this stops its waiting turns. The times are markers in a journal
 * of their own. Thread-safe.
 */
public final class Horizons {
  private final OwnerJournal journal;
  private volatile Map<Long, Instant> times = Map.of();

  public Horizons(OwnerCache owners) {
    this.journal = owners.byName(Names.HORIZONS);
  }

  /** Stops the turns that began before a moment, of the owners whose journals have a prefix. */
  void raise(String prefix, Instant before) {
    journal.upkeepRegardless(
        (state, change) -> {
          Instant time = before.isAfter(change.now()) ? change.now() : before;
          Instant last = state.erasures().times().getOrDefault(targetOf(prefix), Instant.EPOCH);
          if (time.isAfter(last) || last.isAfter(change.now())) {
            change.mark(
                new Marker.Items(Set.of(), Set.of(), new Reach(time, Set.of(targetOf(prefix)))));
          }
          return true;
        });
    catchUp();
  }

  /** Reads what other instances have added. */
  public void catchUp() {
    // It is set under the view's lock, so that a slow thread cannot put older times back.
    var unused = journal.readRegardless(state -> times = state.erasures().times());
  }

  /** Returns whether a turn is stopped, as far as this instance has read. */
  boolean stop(MemoryScope scope, Instant began, Instant now) {
    return !times.isEmpty()
        && of(scope).anyMatch(time -> RecentErasures.isBetween(time, began, now));
  }

  /** Returns the times that concern an owner: that of the whole store, and that of its tenant. */
  Stream<Instant> of(MemoryScope scope) {
    return Stream.concat(Stream.of(""), scope.tenant().map(Names::tenantPrefix).stream())
        .flatMap(prefix -> Stream.ofNullable(times.get(targetOf(prefix))));
  }

  private static long targetOf(String prefix) {
    return Names.fingerprint("owners", prefix);
  }
}
