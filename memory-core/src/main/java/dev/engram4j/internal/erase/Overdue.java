package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Counts;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A hard deadline, which takes all that is older than an age. A purge takes the same. */
public record Overdue(Duration age, Clock clock) implements OwnerJournal.Expiry {

  @Override
  public boolean isDue(OwnerState state) {
    return state.isWhole()
        && Duration.between(state.nothingBefore(), clock.instant()).compareTo(age) > 0;
  }

  @Override
  public Counts erase(OwnerState state, CommitBuilder change) {
    return isDue(state) ? erase(state, change, clock.instant().minus(age)) : Counts.NONE;
  }

  /** Makes a change the erasure of all that is older than a moment, unless nothing is. */
  static Counts erase(OwnerState state, CommitBuilder change, Instant before) {
    if (!state.nothingBefore().isBefore(before)) {
      return Counts.NONE;
    }
    Stream<Instant> ofSlots =
        state.windows().conversations().stream()
            .flatMap(window -> state.windows().slots(window).stream())
            .map(slot -> timeOf(slot, state));
    List<Instant> times =
        Stream.concat(state.stored(MemoryEntry.class).flatMap(Overdue::timeOf), ofSlots)
            .sorted()
            .toList();
    if (!times.isEmpty() && !times.get(0).isBefore(before)) {
      state.nothingBefore(times.get(0));
      return Counts.NONE;
    }
    if (times.isEmpty() || times.get(times.size() - 1).isBefore(before)) {
      if (state.forwardedTo().isEmpty() || !times.isEmpty()) {
        change.mark(
            new Marker.Everything(
                new Marker.Reach(
                    before.isAfter(change.now()) ? change.now() : before,
                    Set.of(Marker.Reach.ANY_ITEM))));
      }
      return Eraser.sizeOf(state);
    }
    Selection old = inWindows(state, state.windows().conversations(), before);
    old.add(
        state
            .stored(MemoryEntry.class)
            .filter(item -> timeOf(item).anyMatch(before::isAfter))
            .toList());
    old.add(
        state.withheld().withholdings().values().stream()
            .filter(one -> one.time().isBefore(before) && state.withheld().of(one).isEmpty())
            .toList());
    return Erasure.apply(state, change, old);
  }

  /** Selects the exchanges of some windows that are older than a moment. */
  static Selection inWindows(OwnerState state, Collection<MemoryScope> windows, Instant before) {
    Selection old = new Selection(Fate.EXPIRE);
    Predicate<Slot> isOld = slot -> timeOf(slot, state).isBefore(before);
    for (MemoryScope window : windows) {
      List<Slot> slots = state.windows().slots(window);
      if (slots.stream().allMatch(isOld)
          && state.said().conversation(window).values().stream()
              .allMatch(episode -> episode.time().isBefore(before))) {
        old.windows.add(window);
      }
      Stream.concat(
              slots.stream().map(List::of), WindowCopies.exchanges(slots, Slot::type).stream())
          .filter(together -> together.stream().anyMatch(isOld))
          .forEach(together -> together.forEach(slot -> old.slots.add(slot.serial())));
    }
    return old;
  }

  static Stream<Instant> timeOf(MemoryEntry item) {
    if (item instanceof FactChange fact) {
      return Stream.of(fact.agedFrom());
    }
    return item instanceof Episode episode ? Stream.of(episode.time()) : Stream.empty();
  }

  /**
   * A message is as old as its turn. One with neither a turn nor a stored time is as old as the
   * next episode, or counts as old if none follows.
   */
  static Instant timeOf(Slot slot, OwnerState state) {
    Episode own = state.episodes().bySerial().get(slot.episode());
    if (own != null) {
      return own.time();
    }
    List<Episode> turn = slot.turnId() == null ? List.of() : state.said().turn(slot.turnId());
    if (!turn.isEmpty()) {
      return turn.get(0).time();
    }
    if (slot.second() != 0) {
      return Instant.ofEpochSecond(slot.second());
    }
    var next = state.episodes().bySerial().ceilingEntry(slot.serial());
    return next == null ? Instant.EPOCH : next.getValue().time();
  }
}
