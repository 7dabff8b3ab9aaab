package dev.engram4j.boot;

import dev.engram4j.spi.MemoryListener;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.concurrent.atomic.LongAdder;

/** Counts what no single call shows: lost turns, background failures and the tokens spent. */
final class EngramMetrics implements MemoryListener, MeterBinder {
  private final LongAdder skippedRecalls = new LongAdder();
  private final LongAdder degradedRecalls = new LongAdder();
  private final LongAdder queuedTurns = new LongAdder();
  private final LongAdder storeLosses = new LongAdder();
  private final LongAdder lostTurns = new LongAdder();
  private final LongAdder backgroundFailures = new LongAdder();
  private final LongAdder inputTokens = new LongAdder();
  private final LongAdder outputTokens = new LongAdder();
  private final LongAdder messagesRead = new LongAdder();

  @Override
  public void bindTo(MeterRegistry registry) {
    counter("recalls.skipped", skippedRecalls, "Chats that went on without memory")
        .register(registry);
    counter(
            "recalls.degraded",
            degradedRecalls,
            "Recalls without the embedder, a shared space or the reranker")
        .register(registry);
    counter("store.losses", storeLosses, "Times the store had lost an owner's newest writes")
        .register(registry);
    counter("turns.queued", queuedTurns, "Turns that had to wait for another attempt")
        .register(registry);
    counter("turns.lost", lostTurns, "Turns that could not be recorded").register(registry);
    counter("background.failures", backgroundFailures, "Failed background work").register(registry);
    String spent = "Tokens spent on notes, facts and summaries";
    counter("model.tokens", inputTokens, spent).tag("type", "input").register(registry);
    counter("model.tokens", outputTokens, spent).tag("type", "output").register(registry);
    counter("history.read", messagesRead, "Earlier messages that a model has read for notes")
        .register(registry);
  }

  @Override
  public void recallSkipped(Throwable cause) {
    skippedRecalls.increment();
  }

  @Override
  public void recallDegraded(Throwable cause) {
    degradedRecalls.increment();
  }

  @Override
  public void storeLostWrites() {
    storeLosses.increment();
  }

  @Override
  public void turnQueued(Throwable cause) {
    queuedTurns.increment();
  }

  @Override
  public void turnLost(Throwable cause) {
    lostTurns.increment();
  }

  @Override
  public void backgroundFailed(Throwable cause) {
    backgroundFailures.increment();
  }

  @Override
  public void modelCalled(int input, int output) {
    inputTokens.add(input);
    outputTokens.add(output);
  }

  @Override
  public void historyRead(int messages, int left) {
    messagesRead.add(messages);
  }

  private static FunctionCounter.Builder<LongAdder> counter(
      String name, LongAdder count, String description) {
    return FunctionCounter.builder("engram4j." + name, count, LongAdder::doubleValue)
        .description(description);
  }
}
