package dev.engram4j.benchmarks.speed;

import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/**
 * Gives several contenders the same exchanges in alternating blocks, so that a change in the
 * machine's load falls on all alike. Each gets every exchange once, the first ones as a warm-up.
 */
final class Race {
  private static final int BLOCK = 25;
  private static final int REHEARSALS = 8;

  /** The stock embedder's threads spin on after a call, which would slow the next contender. */
  private static final int SETTLE_MILLIS = 150;

  private final Map<Samples, ToLongFunction<Exchange>> contenders = new LinkedHashMap<>();
  private Runnable afterBlock = () -> {};
  private boolean warm;

  /** Enters a contender that returns the nanoseconds to count for an exchange. */
  Samples enter(ToLongFunction<Exchange> contender) {
    Samples samples = new Samples();
    contenders.put(samples, contender);
    return samples;
  }

  /** Sets untimed work that keeps one contender's leftovers out of the next one's block. */
  void afterEachBlock(Runnable action) {
    afterBlock = action;
  }

  /** Whether the warm-up is over, for a contender that takes a second figure. */
  boolean isWarm() {
    return warm;
  }

  /** Warms up on the first half of the exchanges and times the second. */
  void run(List<Exchange> exchanges) throws InterruptedException {
    int half = exchanges.size() / 2;
    alternate(exchanges.subList(0, half));
    warm = true;
    alternate(exchanges.subList(half, exchanges.size()));
  }

  /**
   * Repeats a call on the warm-up half of the exchanges, off the clock. A call with many paths
   * needs some thousand runs before the JIT has compiled them.
   */
  static void rehearse(List<Exchange> exchanges, Consumer<Exchange> call) {
    for (int pass = 0; pass < REHEARSALS; pass++) {
      exchanges.subList(0, exchanges.size() / 2).forEach(call);
    }
  }

  private void alternate(List<Exchange> exchanges) throws InterruptedException {
    for (int from = 0; from < exchanges.size(); from += BLOCK) {
      List<Exchange> block = exchanges.subList(from, Math.min(exchanges.size(), from + BLOCK));
      for (Map.Entry<Samples, ToLongFunction<Exchange>> contender : contenders.entrySet()) {
        for (Exchange exchange : block) {
          long nanos = contender.getValue().applyAsLong(exchange);
          if (warm) {
            contender.getKey().add(nanos);
          }
        }
        afterBlock.run();
        Thread.sleep(SETTLE_MILLIS);
      }
    }
  }
}
