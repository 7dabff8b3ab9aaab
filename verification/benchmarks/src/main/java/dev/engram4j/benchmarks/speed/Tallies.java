package dev.engram4j.benchmarks.speed;

import dev.engram4j.spi.MemoryListener;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Counts what a memory does, to show that a quick turn did not simply skip its work. */
final class Tallies implements MemoryListener {
  private static final int SHOWN_FAILURES = 5;

  private final AtomicLong recalls = new AtomicLong();
  private final AtomicLong episodesRecalled = new AtomicLong();
  private final AtomicLong degraded = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();

  @Override
  public void recalled(int facts, int episodes, int tokens, Duration took) {
    recalls.incrementAndGet();
    episodesRecalled.addAndGet(episodes);
  }

  @Override
  public void recallSkipped(Throwable cause) {
    failed(cause);
  }

  @Override
  public void turnLost(Throwable cause) {
    failed(cause);
  }

  @Override
  public void backgroundFailed(Throwable cause) {
    failed(cause);
  }

  @Override
  public void recallDegraded(Throwable cause) {
    degraded.incrementAndGet();
  }

  /** Returns whether every turn has had all of its memory. */
  boolean isClean() {
    return failures.get() + degraded.get() == 0;
  }

  void failed(Throwable cause) {
    if (failures.incrementAndGet() <= SHOWN_FAILURES) {
      System.err.println("Failure: " + cause);
    }
  }

  void addTo(Report report) {
    report.figure("episodes recalled in a turn", episodesRecalled.doubleValue() / recalls.get());
    report.atMost("errors and turns without memory", failures.doubleValue(), 0);
  }
}
