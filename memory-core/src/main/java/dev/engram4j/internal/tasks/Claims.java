package dev.engram4j.internal.tasks;

import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry.Claim;
import dev.engram4j.internal.store.format.Names;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;

/**
 * This instance's leases on background work. A claim is a journal entry, so only one instance wins
 * it, and it expires, so a crash frees it. Claims only avoid duplicate work: results are right
 * without them.
 */
public final class Claims {
  /** Longer than any lease or pause. A claim that runs longer was made under a wrong clock. */
  private static final Duration LONGEST = Duration.ofMinutes(15);

  private final String holder = Names.random();
  private final Clock clock;

  public Claims(Clock clock) {
    this.clock = clock;
  }

  /** Returns how long another instance's claim on a task still runs, if one does. */
  Optional<Duration> heldByOther(OwnerState state, String task) {
    return remaining(state, task)
        .filter(left -> !state.claim(task).orElseThrow().holder().equals(holder));
  }

  /** Returns how long the claim on a task still runs, whoever holds it. */
  Optional<Duration> remaining(OwnerState state, String task) {
    return state
        .claim(task)
        .map(claim -> Duration.between(clock.instant(), claim.until()))
        .filter(left -> !left.isNegative() && !left.isZero() && left.compareTo(LONGEST) <= 0);
  }

  /** Returns a claim of this instance. */
  Claim claim(String task, Duration lease, int attempt) {
    return new Claim(task, holder, clock.instant().plus(lease), attempt);
  }

  /**
   * Returns a claim that no instance holds, which makes all of them back off after a failed
   * attempt.
   */
  Claim pause(String task, Duration delay, int attempt) {
    return new Claim(task, "", clock.instant().plus(delay), attempt);
  }

  /** Returns whether a claim is a {@link #pause}. */
  static boolean isPause(Claim claim) {
    return claim.holder().isEmpty();
  }
}
