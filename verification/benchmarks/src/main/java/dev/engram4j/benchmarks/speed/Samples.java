package dev.engram4j.benchmarks.speed;

import java.util.ArrayList;
import java.util.List;

/** Durations, taken in nanoseconds and reported in milliseconds. */
final class Samples {
  private final List<Long> nanos = new ArrayList<>();

  /** Returns how many nanoseconds an action takes. */
  static long time(Runnable action) {
    long start = System.nanoTime();
    action.run();
    return System.nanoTime() - start;
  }

  void add(long duration) {
    nanos.add(duration);
  }

  double p50() {
    return percentile(50);
  }

  double p95() {
    return percentile(95);
  }

  /** By nearest rank, so always a duration that was seen. */
  private double percentile(int percent) {
    long rank = (nanos.size() * (long) percent + 99) / 100;
    return nanos.stream().sorted().skip(rank - 1).findFirst().orElseThrow() / 1e6;
  }
}
