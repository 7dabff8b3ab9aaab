package dev.engram4j.internal.facts;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The time at which facts are read. The present includes every change, even one dated ahead,
 * because clocks differ between instances. A time that the caller names includes only what had
 * begun by then.
 */
public record Moment(Instant time, boolean isPresent) {

  /** Returns a fact with the status that it has at this moment, or null if it has not begun. */
  public @Nullable Fact see(Fact fact) {
    if (isPresent) {
      return fact.now(time);
    }
    return fact.validFrom().isAfter(time) ? null : fact.at(time);
  }
}
