package dev.engram4j.internal.chat;

import static java.util.Comparator.comparingLong;

import dev.engram4j.MemoryScope;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The waiting turns by owner, within bounds that one owner cannot use up. Not thread-safe. */
final class Lanes {
  private static final int MAX_TURNS = 10_000;
  private static final long MAX_CHARS = 32_000_000;

  /** One owner's turns, in order. */
  static final class Lane {
    final MemoryScope owner;
    boolean isRunning;
    Duration pause = Duration.ZERO;
    long dueAt = System.nanoTime();
    private final Deque<WaitingTurn> turns = new ArrayDeque<>(2);
    private long chars;

    private Lane(MemoryScope owner) {
      this.owner = owner;
    }

    List<WaitingTurn> turns() {
      return List.copyOf(turns);
    }

    @Nullable WaitingTurn first() {
      return turns.peekFirst();
    }

    boolean has(WaitingTurn turn) {
      return turns.contains(turn);
    }
  }

  private final Map<MemoryScope, Lane> lanes = new LinkedHashMap<>();
  private int size;
  private long chars;

  Lane add(WaitingTurn waiting) {
    Lane lane = lanes.computeIfAbsent(waiting.turn.scope().owner(), Lane::new);
    lane.turns.add(waiting);
    count(lane, waiting, 1);
    return lane;
  }

  /** Returns whether the turn was still there. */
  boolean remove(Lane lane, WaitingTurn waiting) {
    boolean wasThere = lane.turns.remove(waiting);
    if (wasThere) {
      count(lane, waiting, -1);
    }
    return wasThere;
  }

  /** Notes that no thread works on a lane, which ends if it is empty. */
  void stop(Lane lane) {
    lane.isRunning = false;
    if (lane.turns.isEmpty()) {
      lanes.remove(lane.owner, lane);
    }
  }

  Optional<Lane> of(MemoryScope owner) {
    return Optional.ofNullable(lanes.get(owner));
  }

  Collection<Lane> all() {
    return lanes.values();
  }

  /**
   * Removes what is past the bounds: for the characters, the largest turn of the owner who has the
   * most; for the count, the newest turn of the owner who has the most.
   */
  List<WaitingTurn> removeOverflow() {
    List<WaitingTurn> dropped = new ArrayList<>();
    while (chars > MAX_CHARS && size > 1) {
      Lane heaviest = Collections.max(lanes.values(), comparingLong(lane -> lane.chars));
      dropped.add(
          drop(
              heaviest,
              heaviest.turns.stream().reduce((a, b) -> a.chars > b.chars ? a : b).orElseThrow()));
    }
    while (size > MAX_TURNS) {
      Lane longest =
          lanes.values().stream()
              .reduce((a, b) -> a.turns.size() > b.turns.size() ? a : b)
              .orElseThrow();
      dropped.add(drop(longest, longest.turns.getLast()));
    }
    return dropped;
  }

  List<WaitingTurn> removeAll() {
    List<WaitingTurn> dropped = new ArrayList<>();
    List.copyOf(lanes.values())
        .forEach(lane -> lane.turns().forEach(waiting -> dropped.add(drop(lane, waiting))));
    return dropped;
  }

  private WaitingTurn drop(Lane lane, WaitingTurn waiting) {
    remove(lane, waiting);
    if (!lane.isRunning) {
      stop(lane);
    }
    return waiting;
  }

  private void count(Lane lane, WaitingTurn waiting, int sign) {
    size += sign;
    chars += sign * waiting.chars;
    lane.chars += sign * waiting.chars;
  }
}
