package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Marker;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * What an owner's latest erasures were aimed at. Unlike the rest of the state, this survives the
 * erasure of the whole owner.
 */
public final class RecentErasures {
  private static final int MAX_TARGETS = 1_000;

  /** An erasure dated further ahead than this was made under a wrong clock. */
  private static final Duration MAX_SKEW = Duration.ofMinutes(1);

  private record Occurrence(long sequence, Instant time) {}

  private final Map<Long, Occurrence> byTarget = new LinkedHashMap<>(2);
  private Instant lastTime = Instant.EPOCH;

  void add(long sequence, Marker.Reach reach) {
    lastTime = reach.time().isAfter(lastTime) ? reach.time() : lastTime;
    for (Long target : reach.targets()) {
      byTarget.remove(target);
      byTarget.put(target, new Occurrence(sequence, reach.time()));
      if (byTarget.size() > MAX_TARGETS) {
        byTarget.remove(byTarget.keySet().iterator().next());
      }
    }
  }

  /** Returns whether a target of {@link Marker.Reach} was erased after some work began. */
  public boolean reached(long target, Since since, Instant now) {
    Occurrence last = byTarget.get(target);
    return last != null
        && last.sequence() > since.sequence()
        && (since.isExact()
            || (last.time().isAfter(since.time()) && last.time().isBefore(now.plus(MAX_SKEW))));
  }

  /** Returns the time of the latest erasure, or the start of 1970 if there was none. */
  public Instant lastTime() {
    return lastTime;
  }

  public boolean isEmpty() {
    return byTarget.isEmpty();
  }

  long weight() {
    return 120L * byTarget.size();
  }
}
