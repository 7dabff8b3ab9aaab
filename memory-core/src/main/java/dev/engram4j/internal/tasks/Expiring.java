package dev.engram4j.internal.tasks;

import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.erase.BulkErasure;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Retention;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.erase.Selections;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Withholding;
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
 * Erases what the settings no longer let the store keep. Of an owner who is in use, that is what
 * requests have withheld and what {@link Retention} lets go. A hard deadline also binds the owners
 * that nobody uses, so now and then one instance purges them all.
 */
final class Expiring implements Task {
  /** Holds the purge's claim and its last time. It has no memory, so no list of owners shows it. */
  static final MemoryScope JOURNAL = MemoryScope.shared("engram4j:deadline");

  private static final Logger log = LoggerFactory.getLogger(Expiring.class);
  private static final String NAME = "deadline";
  private static final Duration BETWEEN_PURGES = Duration.ofDays(1);
  private static final Duration BETWEEN_LOOKS = Duration.ofMinutes(1);
  private static final Duration LEASE = Duration.ofMinutes(10);

  /** An erasure reads the journal, so it is worth gathering an hour's episodes for one. */
  private static final Duration BETWEEN_SWEEPS = Duration.ofHours(1);

  private record Sweep(Instant time, long lastSerial) {}

  // Keyed weakly, so that an owner that is evicted and reloaded is swept again.
  private final Cache<OwnerJournal, Sweep> sweeps = Caffeine.newBuilder().weakKeys().build();

  /** The journals that the current purge has yet to reach. Only its step touches this. */
  private final Deque<List<String>> batches = new ConcurrentLinkedDeque<>();

  private final OwnerCache owners;
  private final Settings settings;
  private final Eraser eraser;
  private final Claims claims;
  private final RecallCounts counts;
  private final Clock clock;

  Expiring(
      OwnerCache owners, Settings settings, Eraser eraser, Claims claims, RecallCounts counts) {
    this.owners = owners;
    this.settings = settings;
    this.eraser = eraser;
    this.claims = claims;
    this.counts = counts;
    this.clock = settings.clock();
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    Retention retention = settings.retention();
    return journal.owner().equals(JOURNAL)
        || hasWithheld(journal)
        || (retention != null
            && recentSweep(journal)
                .map(
                    last ->
                        journal.readCached(
                            state ->
                                retention.hasOldAfter(last.lastSerial, state, clock.instant())))
                .orElse(true));
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (hasWithheld(journal)) {
      eraser.take(journal.owner(), state -> Selections.withheld(state, Withholding::isRequest));
      return AGAIN;
    } else if (urgency == Urgency.CLOSING) {
      return DONE;
    } else if (settings.eraseAfter() != null && journal.owner().equals(JOURNAL)) {
      return purge(journal, settings.eraseAfter(), urgency);
    }
    return settings.retention() == null ? DONE : sweep(journal, settings.retention(), urgency);
  }

  private boolean hasWithheld(OwnerJournal journal) {
    return settings.eraseOnRequest()
        && journal.readCached(
            state ->
                !state.withheld().isEmpty()
                    && !Selections.withheld(state, Withholding::isRequest).isEmpty());
  }

  private Optional<Duration> sweep(OwnerJournal journal, Retention retention, Urgency urgency) {
    if (urgency == Urgency.LEISURELY && recentSweep(journal).isPresent()) {
      return Optional.of(BETWEEN_SWEEPS);
    }
    sweeps.invalidate(journal);
    Optional<Sweep> finished =
        journal.upkeep(
            (state, change) -> {
              Selection old =
                  retention.select(
                      state, clock.instant(), serial -> counts.isUnsaved(journal.owner(), serial));
              int erased = Erasure.apply(state, change, old).episodes();
              return Optional.of(new Sweep(clock.instant(), state.lastSerial()))
                  .filter(any -> erased < Retention.MOST_EPISODES);
            });
    ErasureSweeper.finish(journal);
    finished.ifPresent(sweep -> sweeps.put(journal, sweep));
    return finished.isPresent() ? DONE : AGAIN;
  }

  private Optional<Sweep> recentSweep(OwnerJournal journal) {
    return Optional.ofNullable(sweeps.getIfPresent(journal))
        .filter(sweep -> sweep.time.plus(BETWEEN_SWEEPS).isAfter(clock.instant()));
  }

  private Optional<Duration> purge(OwnerJournal journal, Duration age, Urgency urgency) {
    if (!journal.upkeep((state, change) -> claim(state, change, age, urgency))) {
      batches.clear();
      return Optional.of(BETWEEN_LOOKS);
    }
    if (batches.isEmpty()) {
      Batches.of(owners.names(""), BulkErasure.BATCH).forEach(batches::add);
    }
    try {
      new BulkErasure(owners, eraser)
          .purge(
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

  /** Returns whether a purge is due and this instance holds its claim, which it renews in time. */
  private boolean claim(OwnerState state, CommitBuilder change, Duration age, Urgency urgency) {
    Duration sinceLast =
        Duration.between(Instant.ofEpochSecond(state.progress(NAME)), clock.instant()).abs();
    Duration interval = Collections.min(List.of(BETWEEN_PURGES, age.dividedBy(10).plusSeconds(2)));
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
