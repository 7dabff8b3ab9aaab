package dev.engram4j.internal.recall;

import static dev.engram4j.internal.recall.DocTable.NONE;

import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.ParsedMessage;
import dev.engram4j.internal.text.Trait;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Compares the dates of an owner's episodes with the days that a query names, in the asker's zone.
 */
final class DateMatch {
  /** People tell of an event for about this long after it. */
  private static final float TELLING_SECONDS = 10 * 86_400;

  private static final int MENTION_CHARS = 600;

  private final EpisodeTable table;
  private final List<NamedDays> days;
  private final long[] starts;
  private final long[] ends;
  private final int lastThread;

  DateMatch(ParsedQuery query, EpisodeTable table, IntPredicate visible) {
    this.table = table;
    days = query.days;
    ZoneId zone = query.now.getZone();
    starts = days.stream().mapToLong(d -> d.first().atStartOfDay(zone).toEpochSecond()).toArray();
    ends =
        days.stream()
            .mapToLong(d -> d.last().plusDays(1).atStartOfDay(zone).toEpochSecond())
            .toArray();
    lastThread =
        days.isEmpty() && query.isOnlyAboutTime()
            ? latestThreadBut(table.threads.of(query.scope), visible)
            : NONE;
  }

  boolean namesAnyTime() {
    return starts.length > 0 || lastThread != NONE;
  }

  /** Returns whether an episode happened on a named day, or in the conversation "last time". */
  boolean isWithin(int doc) {
    long second = table.second(doc);
    for (int i = 0; i < starts.length; i++) {
      if (starts[i] <= second && second < ends[i]) {
        return true;
      }
    }
    return table.threads.of(doc) == lastThread;
  }

  /** Returns 1 for an episode just after the named days, falling to 0 in ten days. */
  float soonAfter(int doc) {
    float nearest = 0;
    for (long end : ends) {
      long late = table.second(doc) - end;
      if (late >= 0 && late < TELLING_SECONDS) {
        nearest = Math.max(nearest, 1 - late / TELLING_SECONDS);
      }
    }
    return nearest > 0 && isWithin(doc) ? 0 : nearest;
  }

  /** Returns whether an episode speaks of a named day, as "yesterday" does on the day after. */
  boolean isMentioned(int doc) {
    if (days.isEmpty() || !table.form(doc).has(Trait.TIME)) {
      return false;
    }
    Episode episode = table.episode(doc);
    ParsedMessage opening = ParsedMessage.of(episode.text()).head(MENTION_CHARS);
    return opening.days(LocalDate.ofInstant(episode.time(), episode.zone())).stream()
        .anyMatch(mentioned -> days.stream().anyMatch(mentioned::overlaps));
  }

  private int latestThreadBut(int current, IntPredicate visible) {
    int latest = NONE;
    for (int thread = 0; thread < table.threads.count(); thread++) {
      int last = table.threads.last(thread);
      if (thread != current
          && last != NONE
          && (latest == NONE || table.second(last) >= table.second(latest))
          && visible.test(last)) {
        latest = last;
      }
    }
    return latest == NONE ? NONE : table.threads.of(latest);
  }
}
