package dev.engram4j.internal.journal;

import static java.util.stream.Collectors.toMap;

import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Packing;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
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

  private record Occurrence(long sequence, Instant time, boolean isRepeated) {}

  private final Map<Long, Occurrence> byTarget = new LinkedHashMap<>(2);
  private Instant lastTime = Instant.EPOCH;

  void add(long sequence, Marker.Reach reach) {
    lastTime = reach.time().isAfter(lastTime) ? reach.time() : lastTime;
    boolean isRepeated = reach.targets().contains(Marker.Reach.REPEATED);
    for (Long target : reach.targets()) {
      Occurrence last = byTarget.remove(target);
      boolean isOlder = isRepeated && last != null && last.time().isAfter(reach.time());
      byTarget.put(target, isOlder ? last : new Occurrence(sequence, reach.time(), isRepeated));
      if (byTarget.size() > MAX_TARGETS) {
        byTarget.remove(byTarget.keySet().iterator().next());
      }
    }
  }

  /** Returns whether a target of {@link Marker.Reach} was erased after some work began. */
  public boolean reached(long target, Since since, Instant now) {
    Occurrence last = byTarget.get(target);
    if (last == null) {
      return false;
    }
    boolean follows = last.sequence() > since.sequence();
    boolean wasSeen =
        !follows
            && !last.time().isAfter(since.erasedAt())
            && since.erasedAt().isBefore(since.time().plus(MAX_SKEW));
    return (follows && since.isExact() && !last.isRepeated())
        || (!wasSeen && isBetween(last.time(), since.time(), now));
  }

  /** Returns whether an erasure's time is after some work began, and not that of a wrong clock. */
  public static boolean isBetween(Instant erased, Instant began, Instant now) {
    return erased.isAfter(began) && erased.isBefore(now.plus(MAX_SKEW));
  }

  /** Returns when each target was last erased. */
  public Map<Long, Instant> times() {
    return byTarget.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, last -> last.getValue().time()));
  }

  /** Returns the time of the latest erasure, or the start of 1970 if there was none. */
  public Instant lastTime() {
    return lastTime;
  }

  public boolean isEmpty() {
    return byTarget.isEmpty();
  }

  RecentErasures copy() {
    RecentErasures copy = new RecentErasures();
    copy.byTarget.putAll(byTarget);
    copy.lastTime = lastTime;
    return copy;
  }

  void writeTo(DataOutput out) throws IOException {
    Packing.writeTime(lastTime, out);
    out.writeInt(byTarget.size());
    for (Map.Entry<Long, Occurrence> last : byTarget.entrySet()) {
      out.writeLong(last.getKey());
      out.writeLong(last.getValue().sequence());
      Packing.writeTime(last.getValue().time(), out);
      out.writeBoolean(last.getValue().isRepeated());
    }
  }

  static RecentErasures read(ByteBuffer in) {
    RecentErasures read = new RecentErasures();
    read.lastTime = Packing.readTime(in);
    for (int left = in.getInt(); left > 0; left--) {
      read.byTarget.put(
          in.getLong(), new Occurrence(in.getLong(), Packing.readTime(in), in.get() != 0));
    }
    return read;
  }

  long weight() {
    return 120L * byTarget.size();
  }
}
