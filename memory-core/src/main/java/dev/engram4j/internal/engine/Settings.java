package dev.engram4j.internal.engine;

import dev.engram4j.CaptureFilter;
import dev.engram4j.MemoryScope;
import dev.engram4j.RecallProfile;
import dev.engram4j.Scorer;
import dev.engram4j.internal.store.Store;
import dev.engram4j.internal.store.StoreOptions;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.MemoryListener;
import java.nio.charset.StandardCharsets;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The builder's settings with their defaults. An engine reads them once, as it opens. */
public final class Settings {
  public Function<StoreOptions, Store> store = options -> Stores.open("engram4j.db", options);
  public @Nullable String storeToken;
  public Duration storeTimeout = StoreOptions.DEFAULT.timeout();
  public boolean createSchema = true;
  public Supplier<Optional<Embedder>> embedder = Embedders::discover;
  public @Nullable LanguageModel model;
  public @Nullable FactExtractor extractor;
  public boolean extractFacts = true;
  public Function<MemoryScope, RecallProfile> profiles = scope -> RecallProfile.chatbot();
  public Scorer scorer = Scorer.DEFAULT;
  public ToIntFunction<String> tokenCounter =
      text -> (text.getBytes(StandardCharsets.UTF_8).length + 3) / 4;
  public final List<CaptureFilter> captureFilters = new ArrayList<>();
  public boolean redactSecrets = true;
  public final List<UnaryOperator<String>> redactors = new ArrayList<>();
  public @Nullable KeyProvider keys;
  public @Nullable Retention retention;
  public long cacheBytes = Runtime.getRuntime().maxMemory() / 4;
  public Duration turnDeadline = Duration.ofSeconds(1);
  public boolean failTurns;
  public final List<MemoryListener> listeners = new ArrayList<>();
  public Clock clock = Clock.systemUTC();
  public ZoneId zone = ZoneOffset.UTC;
  public @Nullable Executor executor;

  /** Which episodes may go: those older and less important than this. */
  public record Retention(Duration age, double importance) {}
}
