package dev.engram4j.internal.tasks;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.erase.Selections;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Task;
import dev.engram4j.internal.journal.Task.Urgency;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Withholding;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Erases what the settings do not let an owner keep: what requests to forget have withheld, and
 * old, unimportant episodes that were never recalled and on which no fact rests.
 */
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
  private final Settings.@Nullable RetentionRule rule;
  private final boolean erasesWithheld;
  private final Eraser eraser;
  private final RecallCounts counts;
  private final Clock clock;

  Retention(Settings settings, Eraser eraser, RecallCounts counts) {
    this.rule = settings.retention();
    this.erasesWithheld = settings.eraseOnRequest();
    this.eraser = eraser;
    this.counts = counts;
    this.clock = settings.clock();
  }

  @Override
  public boolean isPending(OwnerJournal journal) {
    return hasWithheld(journal)
        || (rule != null
            && recentSweep(journal)
                .map(sweep -> journal.readCached(state -> hasImportedSince(state, sweep, rule)))
                .orElse(true));
  }

  private boolean hasWithheld(OwnerJournal journal) {
    return erasesWithheld
        && journal.readCached(
            state -> !Selections.withheld(state, Withholding::isRequest).isEmpty());
  }

  @Override
  public Optional<Duration> step(OwnerJournal journal, Urgency urgency) {
    if (hasWithheld(journal)) {
      eraser.take(journal.owner(), state -> Selections.withheld(state, Withholding::isRequest));
      return AGAIN;
    }
    if (rule == null || urgency == Urgency.CLOSING) {
      return DONE;
    }
    if (urgency == Urgency.LEISURELY && recentSweep(journal).isPresent()) {
      return Optional.of(BETWEEN_SWEEPS);
    }
    sweeps.invalidate(journal);

    Optional<Sweep> finished =
        journal.upkeep(
            (state, change) -> {
              List<Episode> expendable = expendable(journal, state, rule);
              Erasure.apply(state, change, new Selection(Fate.TIDY).add(expendable));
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

  private boolean hasImportedSince(OwnerState state, Sweep sweep, Settings.RetentionRule rule) {
    Map.Entry<Long, Episode> last = state.episodes().bySerial().lastEntry();
    return last != null
        && last.getKey() > sweep.lastSerial
        && isOld(last.getValue(), clock.instant(), rule.age());
  }

  private List<Episode> expendable(
      OwnerJournal journal, OwnerState state, Settings.RetentionRule rule) {
    Instant now = believedTime(state, rule.age());
    return state.episodes().bySerial().values().stream()
        .filter(
            episode -> isOld(episode, now, rule.age()) && episode.importance() < rule.importance())
        .filter(episode -> state.recallCount(episode.serial()) == 0)
        .filter(episode -> !counts.isUnsaved(journal.owner(), episode.serial()))
        .filter(episode -> state.sources().statedIn(episode).isEmpty())
        .filter(episode -> !state.awaitsExtraction(episode))
        .filter(episode -> !episode.isAboutItsConversation())
        .limit(EPISODES_PER_STEP)
        .toList();
  }

  /**
   * Returns the time against which ages are measured. If the clock is more than twice the age past
   * the owner's earlier activity, it may be wrong. Ages are then measured from that activity, until
   * newer activity confirms the clock.
   */
  private Instant believedTime(OwnerState state, Duration age) {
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

  private static boolean isOld(Episode episode, Instant now, Duration age) {
    return Duration.between(episode.time(), now).compareTo(age) > 0;
  }
}
