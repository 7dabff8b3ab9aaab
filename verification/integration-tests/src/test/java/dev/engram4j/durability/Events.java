package dev.engram4j.durability;

import dev.engram4j.spi.MemoryListener;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps what a memory tells its listeners of trouble. It is told on other threads, so a test awaits
 * what it expects.
 */
final class Events implements MemoryListener {
  final Queue<Throwable> skipped = new ConcurrentLinkedQueue<>();
  final Queue<Throwable> degraded = new ConcurrentLinkedQueue<>();
  final Queue<Throwable> queued = new ConcurrentLinkedQueue<>();
  final Queue<Throwable> lost = new ConcurrentLinkedQueue<>();
  final Queue<Throwable> background = new ConcurrentLinkedQueue<>();
  final AtomicInteger storeLosses = new AtomicInteger();

  @Override
  public void recallSkipped(Throwable cause) {
    skipped.add(cause);
  }

  @Override
  public void recallDegraded(Throwable cause) {
    degraded.add(cause);
  }

  @Override
  public void turnQueued(Throwable cause) {
    queued.add(cause);
  }

  @Override
  public void turnLost(Throwable cause) {
    lost.add(cause);
  }

  @Override
  public void backgroundFailed(Throwable cause) {
    background.add(cause);
  }

  @Override
  public void storeLostWrites() {
    storeLosses.incrementAndGet();
  }
}
