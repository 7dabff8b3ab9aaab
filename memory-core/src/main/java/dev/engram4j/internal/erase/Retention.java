package dev.engram4j.internal.erase;

import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;

/** Lets episodes go that are older and less important than this, unless they were ever of use. */
public record Retention(Duration age, double importance) {
  /** The most episodes in one selection. */
  public static final int MOST_EPISODES = 1_000;

  /**
   * If the clock jumps far ahead, retention waits until the owner has been active for this long.
   */
  private static final Duration CONFIRMATION = Duration.ofDays(1);

  /** Selects those that were never recalled and on which no fact rests. */
  public Selection select(OwnerState state, Instant clock, LongPredicate wasJustRecalled) {
    Instant now = believedTime(state, clock);
    return new Selection(Fate.TIDY)
        .add(
            state.episodes().bySerial().values().stream()
                .filter(episode -> isOld(episode, now) && episode.importance() < importance)
                .filter(
                    episode ->
                        state.recallCount(episode.serial()) == 0
                            && !wasJustRecalled.test(episode.serial()))
                .filter(episode -> state.sources().statedIn(episode).isEmpty())
                .filter(
                    episode ->
                        !state.awaitsExtraction(episode) && !episode.isAboutItsConversation())
                .limit(MOST_EPISODES)
                .toList());
  }

  /** Returns whether the newest episode came after a serial and is old, as after an import. */
  public boolean hasOldAfter(long serial, OwnerState state, Instant now) {
    Map.Entry<Long, Episode> last = state.episodes().bySerial().lastEntry();
    return last != null && last.getKey() > serial && isOld(last.getValue(), now);
  }

  /**
   * Returns the time against which ages are measured. If the clock is more than twice the age past
   * the owner's earlier activity, it may be wrong. Ages are then measured from that activity, until
   * newer activity confirms the clock.
   */
  private Instant believedTime(OwnerState state, Instant now) {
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
