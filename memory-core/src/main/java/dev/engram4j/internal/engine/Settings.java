package dev.engram4j.internal.engine;

import dev.engram4j.EngramBuilder;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.memory.Capture;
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

/**
 * What the builder was told. Only this package sees it whole; each part is handed its own share.
 */
public record Settings(
    @Nullable Embedder embedder,
    @Nullable LanguageModel model,
    @Nullable FactExtractor extractor,
    boolean extractFacts,
    String extractionInstructions,
    KeyRules keyRules,
    Ranking ranking,
    Capture capture,
    @Nullable KeyProvider keys,
    @Nullable RetentionRule retention,
    @Nullable Duration eraseAfter,
    boolean eraseOnRequest,
    long cacheBytes,
    Duration turnDeadline,
    boolean failTurns,
    Listeners listeners,
    Clock clock,
    ZoneId zone,
    @Nullable Executor executor,
    Duration callLimit,
    Function<EngramBuilder, Store> openStore) {

  /** Which episodes may go: those older and less important than this. */
  public record RetentionRule(Duration age, double importance) {}
}
