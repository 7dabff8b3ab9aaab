package dev.engram4j.internal.tasks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Withholdings;
import dev.engram4j.internal.store.format.Episode;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Lets old, unimportant episodes go, if they were never recalled and no fact rests on them. */
final class Retention implements Task {
  /** An erasure reads the journal, so it is worth gathering an hour's episodes for one. */
  private static final Duration BETWEEN_SWEEPS = Duration.ofHours(1);

  /**
   * If the clock jumps far ahead, retention waits until the owner has been active for this long.
   */
  private static final Duration CONFIRMATION = Duration.ofDays(1);

  private static final int EPISODES_PER_STEP = 1_000;

  private record Sweep(Instant time, long lastSerial) {}

  // Keyed weakly by the journal object, so that an owner that is evicted and reloaded is swept
  // again.
  private final Cache<OwnerJournal, Sweep> sweeps = Caffeine.newBuilder().weakKeys().build();
  private final Duration age;
  private final double importance;
  private final Eraser eraser;
  private final RecallCounts counts;
  private final Clock clock;

  /** Takes the age above which, and the importance below which, an episode may go. */
  Retention(Duration age, double importance, Eraser eraser, RecallCounts counts, Clock clock) {
    this.age = age;
    this.importance = importance;
    this.eraser = eraser;
    this.counts = counts;
    this.clock = clock;
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return recentSweep(journal)
        .map(sweep -> journal.readCached(state -> hasImportedSince(state, sweep)))
        .orElse(true);
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (urgency == Urgency.CLOSING) {
      return DONE;
    }
    if (urgency == Urgency.LEISURELY && recentSweep(journal).isPresent()) {
      return Optional.of(BETWEEN_SWEEPS);
    }
    sweeps.invalidate(journal);

    Optional<Sweep> finished =
        journal.upkeep(
            (state, change) -> {
              List<Episode> expendable = expendable(journal, state);
              eraser.eraseWithin(state, change, expendable);
              return Optional.of(new Sweep(clock.instant(), state.lastSerial()))
                  .filter(sweep -> expendable.size() < EPISODES_PER_STEP);
            });
    ErasureSweeper.finish(journal);
    finished.ifPresent(sweep -> sweeps.put(journal, sweep));
    return finished.isPresent() ? DONE : AGAIN;
  }

  private Optional<Sweep> recentSweep(OwnerJournal journal) {
    return Optional.ofNullable(sweeps.getIfPresent(journal))
        .filter(sweep -> sweep.time.plus(BETWEEN_SWEEPS).isAfter(clock.instant()));
  }

  private boolean hasImportedSince(OwnerState state, Sweep sweep) {
    Map.Entry<Long, Episode> last = state.episodes().bySerial().lastEntry();
    return last != null
        && last.getKey() > sweep.lastSerial
        && isOld(last.getValue(), clock.instant());
  }

  private List<Episode> expendable(OwnerJournal journal, OwnerState state) {
    Instant now = believedTime(state);
    return state.episodes().bySerial().values().stream()
        .filter(episode -> isOld(episode, now) && episode.importance() < importance)
        .filter(episode -> state.recallCount(episode.serial()) == 0)
        .filter(episode -> !counts.isUnsaved(journal.owner(), episode.serial()))
        .filter(episode -> state.sources().statedIn(episode).isEmpty())
        .filter(episode -> !state.awaitsExtraction(episode))
        .filter(episode -> !episode.isAboutItsConversation() && !Withholdings.isRequest(episode))
        .limit(EPISODES_PER_STEP)
        .toList();
  }

  /**
   * Returns the time against which ages are measured. If the clock is more than twice the age past
   * the owner's earlier activity, it may be wrong. Ages are then measured from that activity, until
   * newer activity confirms the clock.
   */
  private Instant believedTime(OwnerState state) {
    Instant now = clock.instant();
    Instant recent = now.minus(Collections.min(List.of(CONFIRMATION, age)));
    return state.episodes().bySerial().values().stream()
        .map(Episode::time)
        .filter(time -> !time.isAfter(now))
        .takeWhile(time -> time.isBefore(recent))
        .max(Comparator.naturalOrder())
        .filter(earlier -> Duration.between(earlier, now).dividedBy(2).compareTo(age) > 0)
        .orElse(now);
  }

  private boolean isOld(Episode episode, Instant now) {
    return Duration.between(episode.time(), now).compareTo(age) > 0;
  }
}
