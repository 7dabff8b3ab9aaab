package dev.engram4j.benchmarks.speed;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.spi.Embedder;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/**
 * Whether indexing keeps up with a steady stream of turns, when each call of the embedder is slow.
 */
final class HostedIndexing {
  private static final Duration CALL = Duration.ofMillis(100);
  private static final int TURNS_A_SECOND = 200;
  private static final int LENGTH_SECONDS = 30;

  /** So few that no calibration is fitted to vectors which mean nothing. */
  private static final int DIMENSIONS = 96;

  private HostedIndexing() {}

  static void run(int owners, Fixtures fixtures, Report report) {
    report.heading(
        "%d turns a second of %,d owners, with an embedder that takes %d ms a call",
        TURNS_A_SECOND, owners, CALL.toMillis());
    AtomicInteger calls = new AtomicInteger();
    Embedder hosted =
        Embedder.of(
            "hosted",
            texts -> {
              calls.incrementAndGet();
              LockSupport.parkNanos(CALL.toNanos());
              return vectorsOf(texts);
            });
    int turns = TURNS_A_SECOND * LENGTH_SECONDS;
    try (Engram memory = Fixtures.strict(fixtures.emptyStore()).embedder(hosted).build()) {
      long start = System.nanoTime();
      for (int turn = 0; turn < turns; turn++) {
        LockSupport.parkNanos(start + SECONDS.toNanos(turn) / TURNS_A_SECOND - System.nanoTime());
        Exchange exchange = fixtures.text().exchange(turn);
        MemoryScope scope = MemoryScope.user("owner-" + turn % owners).conversation("chat");
        memory.record(scope, exchange.question(), exchange.answer());
      }
      report.figure("calls of the embedder a second", calls.doubleValue() / LENGTH_SECONDS);
      report.figure("turns recorded a second", turns * 1e9 / (System.nanoTime() - start));
      int before = calls.get();
      // A flush would take the work over, so this watches until the embedder is left alone.
      long end = System.nanoTime();
      for (int seen = -1; seen != calls.get(); LockSupport.parkNanos(3 * CALL.toNanos())) {
        seen = calls.get();
        end = System.nanoTime();
      }
      report.figure("calls after the last turn", calls.get() - before);
      int quiet = calls.get();
      memory.flush();
      report.atMost("calls that were left to a flush", calls.get() - quiet, 0);
      report.atMost(
          "time until all is indexed, to that of the turns",
          (end - start) / 1e9 / LENGTH_SECONDS,
          1.05);
    }
  }

  private static List<float[]> vectorsOf(List<String> texts) {
    return texts.stream().map(text -> vector(new Random(text.hashCode()))).toList();
  }

  private static float[] vector(Random random) {
    float[] vector = new float[DIMENSIONS];
    for (int d = 0; d < vector.length; d++) {
      vector[d] = random.nextFloat() - 0.5f;
    }
    return vector;
  }
}
