package dev.engram4j.benchmarks.speed;

import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;

/**
 * Makes turns arrive while earlier ones are being indexed, and as the memory's embedder counts how
 * often they did. Back to back, turns would leave the background no gap in which to begin.
 */
final class Overlaps implements Embedder {
  /** About the time that it takes to embed an answer. */
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(25);

  private final Embedder model = new MiniLmEmbedder();
  private final Random pauses = new Random(1);
  private final AtomicInteger underWay = new AtomicInteger();
  private int turns;
  private int overlapping;

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public String id() {
    return model.id();
  }

  @Override
  public List<Embedding> embed(List<String> texts) {
    return model.embed(texts);
  }

  @Override
  public List<Embedding> embedInBackground(List<String> texts) {
    underWay.incrementAndGet();
    try {
      return model.embedInBackground(texts);
    } finally {
      underWay.decrementAndGet();
    }
  }

  /** Takes a turn, which returns its time, after a random pause. */
  long arrive(LongSupplier turn) {
    LockSupport.parkNanos(pauses.nextLong(LONGEST_PAUSE.toNanos()));
    turns++;
    overlapping += underWay.get() > 0 ? 1 : 0;
    return turn.getAsLong();
  }

  /** Returns the share of those turns that found an earlier one's text being embedded. */
  double share() {
    return (double) overlapping / turns;
  }
}
