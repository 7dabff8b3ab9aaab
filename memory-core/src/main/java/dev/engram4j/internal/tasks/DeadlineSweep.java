package dev.engram4j.internal.tasks;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.erase.BulkErasure;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.support.Batches;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Enforces a hard deadline on the owners that nobody uses, by purging the whole store now and then.
 * Its claim and the time of its last run are in a journal of their own, so one instance does it.
 */
final class DeadlineSweep implements Task {
  /** The owner of that journal. It never holds a memory, so no list of owners shows it. */
  static final MemoryScope JOURNAL = MemoryScope.shared("engram4j:deadline");

  private static final Logger log = LoggerFactory.getLogger(DeadlineSweep.class);
  private static final String NAME = "deadline";
  private static final Duration LONGEST_INTERVAL = Duration.ofDays(1);
  private static final Duration BETWEEN_LOOKS = Duration.ofMinutes(1);
  private static final Duration LEASE = Duration.ofMinutes(10);

  private final OwnerCache owners;
  private final BulkErasure erasure;
  private final Claims claims;
  private final Duration age;
  private final Clock clock;

  /** The journals that the current sweep has yet to purge. Only a step touches it. */
  private final Deque<List<String>> batches = new ConcurrentLinkedDeque<>();

  DeadlineSweep(OwnerCache owners, BulkErasure erasure, Claims claims, Duration age, Clock clock) {
    this.owners = owners;
    this.erasure = erasure;
    this.claims = claims;
    this.age = age;
    this.clock = clock;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return journal.owner().equals(JOURNAL);
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (urgency == Urgency.CLOSING) {
      return DONE;
    }
    if (!journal.upkeep((state, change) -> claim(state, change, urgency))) {
      batches.clear();
      return Optional.of(BETWEEN_LOOKS);
    }
    if (batches.isEmpty()) {
      Batches.of(owners.names(""), BulkErasure.BATCH).forEach(batches::add);
    }
    try {
      erasure.purge(
          requireNonNullElse(batches.peek(), List.of()),
          clock.instant().minus(age),
          ProgressListener.NONE);
    } catch (EngramException e) {
      if (e.isRetryable()) {
        throw e;
      }
      log.warn("Some owners could not be purged, and are past their deadline. {}", e.getMessage());
    }
    batches.poll();
    if (batches.isEmpty()) {
      journal.upkeep(
          (state, change) ->
              change.add(new Entry.Progress(NAME, clock.instant().getEpochSecond())));
    }
    return AGAIN;
  }

  /** Returns whether a sweep is due and this instance holds its claim, which it renews in time. */
  private boolean claim(OwnerState state, CommitBuilder change, Urgency urgency) {
    Duration sinceLast =
        Duration.between(Instant.ofEpochSecond(state.progress(NAME)), clock.instant()).abs();
    Duration interval =
        Collections.min(List.of(LONGEST_INTERVAL, age.dividedBy(10).plusSeconds(2)));
    if (sinceLast.compareTo(interval) < 0
        || (urgency != Urgency.FLUSHING && claims.heldByOther(state, NAME).isPresent())) {
      return false;
    }
    if (claims.remaining(state, NAME).orElse(Duration.ZERO).compareTo(LEASE.dividedBy(2)) <= 0) {
      change.add(claims.claim(NAME, LEASE, 1));
    }
    return true;
  }
}
