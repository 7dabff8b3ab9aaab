package dev.engram4j.internal.tasks;

import dev.engram4j.internal.journal.CommitBuilder;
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
  public Optional<Duration> heldByOther(OwnerState state, String task) {
    return state
        .claim(task)
        .filter(claim -> !claim.holder().equals(holder))
        .flatMap(this::remaining);
  }

  /** Returns how long a claim still runs, if it does. */
  public Optional<Duration> remaining(Claim claim) {
    return Optional.of(Duration.between(clock.instant(), claim.until()))
        .filter(left -> !left.isNegative() && !left.isZero() && left.compareTo(LONGEST) <= 0);
  }

  /** Claims a task along with a change, unless a claim on it is running. */
  public void claimIfFree(OwnerState state, CommitBuilder change, String task, Duration lease) {
    if (state.claim(task).flatMap(this::remaining).isEmpty()) {
      change.add(claim(task, lease, 1));
    }
  }

  /** Returns a claim of this instance. */
  public Claim claim(String task, Duration lease, int attempt) {
    return new Claim(task, holder, clock.instant().plus(lease), attempt);
  }

  /**
   * Returns a claim that no instance holds, which makes all of them back off after a failed
   * attempt.
   */
  public Claim pause(String task, Duration delay, int attempt) {
    return new Claim(task, "", clock.instant().plus(delay), attempt);
  }

  /** Returns whether a claim is a {@link #pause}. */
  public static boolean isPause(Claim claim) {
    return claim.holder().isEmpty();
  }
}
