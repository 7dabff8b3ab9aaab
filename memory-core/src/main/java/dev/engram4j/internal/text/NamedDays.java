package dev.engram4j.internal.text;

import java.time.LocalDate;
import java.time.temporal.ChronoUnit;

/**
 * The days that a phrase names.
 *
 * @param first the first day
 * @param last the last day, included
 * @param start the index of the phrase's first character
 * @param end the index after its last
 */
public record NamedDays(LocalDate first, LocalDate last, int start, int end) {
  /** Returns how many days these are. */
  public long count() {
    return ChronoUnit.DAYS.between(first, last) + 1;
  }

  /** Returns whether the two have a day in common. */
  public boolean overlaps(NamedDays other) {
    return !first.isAfter(other.last) && !other.first.isAfter(last);
  }
}
