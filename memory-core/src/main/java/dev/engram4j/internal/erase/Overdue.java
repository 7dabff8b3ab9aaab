package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Counts;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A hard deadline: it finds and erases all that an owner has which is older than an age. */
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
    List<Instant> times = times(state).sorted().toList();
    if (!times.isEmpty() && !times.get(0).isBefore(before)) {
      state.nothingBefore(times.get(0));
      return Counts.NONE;
    }
    if (times.isEmpty() || times.get(times.size() - 1).isBefore(before)) {
      if (state.forwardedTo().isEmpty() || !times.isEmpty()) {
        change.mark(new Marker.Everything(Marker.Reach.NONE));
      }
      return Eraser.sizeOf(state);
    }
    List<Episode> old =
        state.episodes().bySerial().values().stream()
            .filter(episode -> episode.time().isBefore(before))
            .toList();
    ErasurePlan erasure =
        new ErasurePlan(state)
            .episodes(old)
            .withSummaries()
            .factChanges(fact -> fact.agedFrom().isBefore(before));
    state.windows().conversations().forEach(window -> inWindow(erasure, state, window, before));
    return erasure.withEchoes(change.now()).writeTo(change);
  }

  /** Adds to an erasure the messages of one window that are older than a moment. */
  static ErasurePlan inWindow(
      ErasurePlan erasure, OwnerState state, MemoryScope conversation, Instant before) {
    List<Slot> slots = state.windows().slots(conversation);
    Predicate<Slot> isOld = slot -> timeOf(slot, state).isBefore(before);
    if (slots.stream().allMatch(isOld)
        && state.episodes().conversation(conversation).values().stream()
            .allMatch(episode -> episode.time().isBefore(before))) {
      erasure.window(conversation);
    }
    erasure.slots(slots.stream().filter(isOld).toList());
    WindowSlotFinder.exchanges(slots).stream()
        .filter(exchange -> exchange.stream().anyMatch(isOld))
        .forEach(erasure::slots);
    return erasure;
  }

  private static Stream<Instant> times(OwnerState state) {
    return Stream.of(
            state.episodes().bySerial().values().stream().map(Episode::time),
            state.facts().changes().values().stream().map(FactChange::agedFrom),
            state.windows().conversations().stream()
                .flatMap(window -> state.windows().slots(window).stream())
                .map(slot -> timeOf(slot, state)))
        .flatMap(times -> times);
  }

  /**
   * A message is as old as its turn. One with neither a turn nor a stored time is as old as the
   * next episode, or counts as old if none follows.
   */
  private static Instant timeOf(Slot slot, OwnerState state) {
    Episode own = state.episodes().bySerial().get(slot.episode());
    if (own != null) {
      return own.time();
    }
    List<Episode> turn = slot.turnId() == null ? List.of() : state.episodes().turn(slot.turnId());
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
