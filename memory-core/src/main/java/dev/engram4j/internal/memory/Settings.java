package dev.engram4j.internal.memory;

import dev.engram4j.EngramBuilder;
import dev.engram4j.internal.erase.Retention;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.internal.recall.Ranking;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.store.Store;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the builder was told. */
public record Settings(
    @Nullable Embedder embedder,
    @Nullable LanguageModel model,
    @Nullable FactExtractor extractor,
    boolean extractFacts,
    String extractionInstructions,
    HistoryRule history,
    Ranking ranking,
    Capture capture,
    @Nullable KeyProvider keys,
    @Nullable Retention retention,
    @Nullable Duration eraseAfter,
    boolean forgetOnRequest,
    boolean eraseOnRequest,
    boolean reimportErased,
    long cacheBytes,
    Duration turnDeadline,
    Duration serveCachedFor,
    boolean failTurns,
    Listeners listeners,
    Clock clock,
    ZoneId zone,
    @Nullable Executor executor,
    Duration callLimit,
    Segments.Pace pace,
    Function<EngramBuilder, Store> openStore) {

  /** How fast, and at what cost, a model may take notes on what is stored already. */
  public record HistoryRule(int callsPerMinute, long tokensPerDay) {}

  public KeyRules keyRules() {
    return ranking.keyRules();
  }

  /** Returns whether facts are drawn later, by the application's extractor or by its model. */
  public boolean extractsInBackground() {
    return extractFacts && (extractor != null || model != null);
  }

  /**
   * Returns whether the local extractor draws facts. It is quick, so they share their turn's
   * commit. Those of a model replace them later.
   */
  boolean extractsLocally() {
    return extractFacts && extractor == null;
  }

  /** Returns a text without its secrets. */
  public String redact(String text) {
    return capture.redact(text);
  }
}
