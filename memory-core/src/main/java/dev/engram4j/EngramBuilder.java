package dev.engram4j;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.engram4j.admin.Maintenance;
import dev.engram4j.internal.admin.StoreMaintenance;
import dev.engram4j.internal.embed.Embedders;
import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.erase.Retention;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.Segments;
import dev.engram4j.internal.memory.Capture;
import dev.engram4j.internal.memory.Settings;
import dev.engram4j.internal.memory.Settings.HistoryRule;
import dev.engram4j.internal.recall.Ranking;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.MemoryListener;
import dev.engram4j.spi.Reranker;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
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
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Configures and opens an {@link Engram}. Every setting has a default, and no argument may be null.
 * Not thread-safe.
 */
public final class EngramBuilder {
  private @Nullable Function<StoreOptions, Store> store;
  private StoreOptions storeOptions = StoreOptions.defaults();
  private Supplier<Optional<Embedder>> embedder = Embedders::discover;
  private @Nullable LanguageModel model;
  private @Nullable FactExtractor extractor;
  private boolean extractFacts = true;
  private String extractionInstructions = "";
  private HistoryRule history = new HistoryRule(6, 1_000_000);
  private final List<KeyDefinition> factKeys = new ArrayList<>();
  private Function<MemoryScope, RecallProfile> profiles = scope -> RecallProfile.chatbot();
  private Scorer scorer = Scorer.DEFAULT;
  private @Nullable Reranker reranker;
  private ToIntFunction<String> tokenCounter = text -> (text.getBytes(UTF_8).length + 3) / 4;
  private final List<CaptureFilter> captureFilters = new ArrayList<>();
  private boolean redactSecrets = true;
  private final List<UnaryOperator<String>> redactors = new ArrayList<>();
  private @Nullable KeyProvider keys;
  private @Nullable Retention retention;
  private long cacheBytes = Runtime.getRuntime().maxMemory() / 4;
  private Duration turnDeadline = Duration.ofSeconds(1);
  private Duration serveCachedFor = Duration.ofHours(1);
  private boolean failTurns;
  private boolean forgetOnRequest = true;
  private boolean eraseOnRequest;
  private boolean reimportErased;
  private @Nullable Duration eraseAfter;

  /** How long a call of the embedder, an extractor or the model may take. A lease lasts longer. */
  private Duration callLimit = Duration.ofMinutes(4);

  private Segments.Pace pace = Segments.Pace.DEFAULT;
  private final List<MemoryListener> listeners = new ArrayList<>();
  private Clock clock = Clock.systemUTC();
  private ZoneId zone = ZoneOffset.UTC;
  private @Nullable Executor executor;

  EngramBuilder() {}

  /**
   * Names the store: a file path (SQLite, {@code engram4j.db} by default), {@code
   * chroma:http://host:port}, {@code jdbc:postgresql://...}, {@code jdbc:mysql://...}, {@code
   * jdbc:mariadb://...}, or a location of a {@link dev.engram4j.spi.store.StoreProvider} on the
   * class path, such as {@code redis://host:port}.
   */
  public EngramBuilder store(String location) {
    requireNonNull(location, "location");
    this.store = options -> Stores.open(location, options);
    return this;
  }

  /** Returns whether a store has been chosen, so that the default file will not be used. */
  public boolean hasStore() {
    return store != null;
  }

  /** Stores memory in the application's PostgreSQL, MySQL or MariaDB database. */
  public EngramBuilder store(DataSource dataSource) {
    requireNonNull(dataSource, "dataSource");
    this.store = options -> Stores.open(dataSource, options);
    return this;
  }

  /**
   * Stores memory in a store of the application's own. The memory takes it over, and closes it when
   * it is closed itself or if the store does not suit it. The token, timeout and schema settings do
   * not reach it.
   */
  public EngramBuilder store(Store opened) {
    requireNonNull(opened, "store");
    this.store = options -> opened;
    return this;
  }

  /** Keeps memory on the heap until it is closed, for tests. */
  public EngramBuilder inMemory() {
    this.store = options -> Stores.inMemory();
    return this;
  }

  /**
   * Sets the secret that the store's server asks for, such as Chroma's token.
   *
   * @throws IllegalArgumentException if the token is blank or longer than 10,000 characters
   */
  public EngramBuilder storeToken(String token) {
    this.storeOptions = storeOptions.token(token);
    return this;
  }

  /**
   * Sets how long one request to the store may take; ten seconds by default.
   *
   * @throws IllegalArgumentException if the duration is not positive
   */
  public EngramBuilder storeTimeout(Duration timeout) {
    this.storeOptions = storeOptions.timeout(timeout);
    return this;
  }

  /**
   * Opens the store even if it has these settings, under which it can lose or expose memory. The
   * error that refuses such a store names them. A location's {@code accept} parameter does the
   * same.
   */
  public EngramBuilder acceptUnsafe(String... settings) {
    this.storeOptions = storeOptions.accept(List.of(settings));
    return this;
  }

  /** Sets whether missing tables or collections are created, as they are by default. */
  public EngramBuilder createSchema(boolean create) {
    this.storeOptions = storeOptions.createSchema(create);
    return this;
  }

  /** Uses this embedder in place of the one on the class path. */
  public EngramBuilder embedder(Embedder embedder) {
    requireNonNull(embedder, "embedder");
    this.embedder = () -> Optional.of(embedder);
    return this;
  }

  /** Uses no embedder: recall goes by words and dates alone. */
  public EngramBuilder keywordOnly() {
    this.embedder = Optional::empty;
    return this;
  }

  /**
   * Lets this model take notes, extract facts and summarise finished conversations. It is called in
   * the background, once per several turns. Until it has read a message, the local rules serve.
   */
  public EngramBuilder model(LanguageModel model) {
    this.model = requireNonNull(model, "model");
    return this;
  }

  /**
   * Bounds the work of taking notes on messages that were stored without a {@linkplain #model
   * model}, or that it failed on. By default an instance makes 6 calls a minute for this, and stops
   * for the day after 1,000,000 tokens. With 0 tokens, history is left as it is.
   *
   * @throws IllegalArgumentException if the calls are not positive, or the tokens are negative
   */
  public EngramBuilder notesOnHistory(int callsPerMinute, long tokensPerDay) {
    if (callsPerMinute <= 0 || tokensPerDay < 0) {
      throw new IllegalArgumentException(
          "Notes on history need at least 1 call a minute and 0 tokens a day, not %s and %s."
              .formatted(callsPerMinute, tokensPerDay));
    }
    this.history = new HistoryRule(callsPerMinute, tokensPerDay);
    return this;
  }

  /**
   * Extracts facts with this extractor, in the background, in place of the local one or a model. No
   * notes are taken then.
   */
  public EngramBuilder extractor(FactExtractor extractor) {
    this.extractor = requireNonNull(extractor, "extractor");
    return this;
  }

  /** Sets whether facts are drawn from users' messages, as they are by default. */
  public EngramBuilder extractFacts(boolean extract) {
    this.extractFacts = extract;
    return this;
  }

  /**
   * Declares a key of the application's own facts. A {@linkplain #model model} that extracts facts
   * is told of it. {@link #build} refuses two declarations of one key.
   */
  public EngramBuilder factKey(KeyDefinition key) {
    this.factKeys.add(requireNonNull(key, "key"));
    return this;
  }

  /**
   * Adds to what a {@linkplain #model model} that extracts facts is told, such as what matters in
   * this product and what never to keep. No other extractor reads this.
   *
   * @throws IllegalArgumentException if the text is blank or longer than 10,000 characters
   */
  public EngramBuilder extractionInstructions(String instructions) {
    this.extractionInstructions =
        Limits.nonBlank("text of the extraction instructions", instructions, Limits.FACT_CHARS);
    return this;
  }

  /** Sets the profile of all scopes; {@link RecallProfile#chatbot} by default. */
  public EngramBuilder profile(RecallProfile profile) {
    requireNonNull(profile, "profile");
    return profiles(scope -> profile);
  }

  /** Chooses the profile by scope. */
  public EngramBuilder profiles(Function<MemoryScope, RecallProfile> profiles) {
    this.profiles = requireNonNull(profiles, "profiles");
    return this;
  }

  /** Replaces {@link Scorer#DEFAULT}. */
  public EngramBuilder scorer(Scorer scorer) {
    this.scorer = requireNonNull(scorer, "scorer");
    return this;
  }

  /**
   * Lets this reranker order what the scorer has kept, apart from the standing part. If it fails or
   * is late, the scorer's order stands, even if {@linkplain #failTurns turns are set to fail}.
   */
  public EngramBuilder reranker(Reranker reranker) {
    this.reranker = requireNonNull(reranker, "reranker");
    return this;
  }

  /**
   * Counts tokens for the budget and the window this way. By default a token is four UTF-8 bytes.
   */
  public EngramBuilder tokenCounter(ToIntFunction<String> counter) {
    this.tokenCounter = requireNonNull(counter, "counter");
    return this;
  }

  /** Adds a capture filter. Filters run in the order in which they were added. */
  public EngramBuilder captureFilter(CaptureFilter filter) {
    this.captureFilters.add(requireNonNull(filter, "filter"));
    return this;
  }

  /** Sets whether keys, tokens, passwords and card numbers are redacted, as they are by default. */
  public EngramBuilder redactSecrets(boolean redact) {
    this.redactSecrets = redact;
    return this;
  }

  /** Adds a redaction of episodes, metadata values, facts and queries, after the built-in one. */
  public EngramBuilder redactor(UnaryOperator<String> redactor) {
    this.redactors.add(requireNonNull(redactor, "redactor"));
    return this;
  }

  /** Encrypts all that is stored with a key per owner. */
  public EngramBuilder encryption(KeyProvider keys) {
    this.keys = requireNonNull(keys, "keys");
    return this;
  }

  /**
   * Lets episodes go once they are older than {@code age}, if they are less important than {@code
   * importance}, were never recalled and are the source of no fact. By default all are kept.
   *
   * @throws IllegalArgumentException if the age is not positive, or the importance is not from 0 to
   *     1
   */
  public EngramBuilder retention(Duration age, double importance) {
    this.retention =
        new Retention(
            Limits.positive("retention age", age),
            Limits.fraction("retention importance", importance));
    return this;
  }

  /**
   * Sets a hard deadline: whatever is older than this is erased, as by {@link
   * dev.engram4j.admin.Admin#purge}, whatever its importance. An owner is purged before any use, so
   * nothing overdue is ever shown. The instances of a store share a daily sweep of the owners that
   * nobody uses. This trusts the clock. By default there is no deadline.
   *
   * @throws IllegalArgumentException if the age is not positive
   */
  public EngramBuilder eraseAfter(Duration age) {
    eraseAfter = Limits.positive("age at which memories are erased", age);
    return this;
  }

  /**
   * Sets whether a user's "please forget ..." erases what it names, in the background and for good.
   * By default that is only withheld from recall, and can be brought back.
   */
  public EngramBuilder eraseOnRequest(boolean erase) {
    eraseOnRequest = erase;
    return this;
  }

  /** Sets whether a user's message can ask to have something forgotten. By default it can. */
  public EngramBuilder forgetOnRequest(boolean forget) {
    forgetOnRequest = forget;
    return this;
  }

  /**
   * Sets whether an import brings back episodes and facts that were erased. By default it does not.
   */
  public EngramBuilder reimportErased(boolean reimport) {
    reimportErased = reimport;
    return this;
  }

  /**
   * Bounds the estimated size of the cache of owners' memories; a quarter of the heap by default.
   * An owner that is evicted is loaded from the store again when next used.
   *
   * <p>One owner can exceed this bound, because an owner's episodes and facts are always loaded
   * whole. Only its search index is cut down: recall then searches all of its facts but just its
   * newest episodes, and a warning is logged. Nothing stored is lost.
   *
   * @throws IllegalArgumentException if {@code bytes} is not positive
   */
  public EngramBuilder cacheBytes(long bytes) {
    if (bytes <= 0) {
      throw new IllegalArgumentException("The cache size must be positive, not " + bytes + ".");
    }
    this.cacheBytes = bytes;
    return this;
  }

  /**
   * Sets how long an adapter lets a chat wait for memory; one second by default.
   *
   * @throws IllegalArgumentException if the duration is not positive
   */
  public EngramBuilder turnDeadline(Duration deadline) {
    this.turnDeadline = Limits.positive("turn deadline", deadline);
    return this;
  }

  /**
   * Sets how long a chat goes on with its owner's cached memory while the store cannot be read; one
   * hour by default. For that long it may miss an erasure that another instance has made.
   *
   * @throws IllegalArgumentException if the duration is not positive
   */
  public EngramBuilder serveCachedFor(Duration age) {
    this.serveCachedFor = Limits.positive("time to serve cached memory for", age);
    return this;
  }

  /**
   * Sets whether an adapter fails a chat whose memory is late or unavailable. By default the chat
   * goes on with what is cached.
   */
  public EngramBuilder failTurns(boolean fail) {
    this.failTurns = fail;
    return this;
  }

  /** Adds a listener. */
  public EngramBuilder listener(MemoryListener listener) {
    this.listeners.add(requireNonNull(listener, "listener"));
    return this;
  }

  /** Sets the clock that dates memories and queries. */
  public EngramBuilder clock(Clock clock) {
    this.clock = requireNonNull(clock, "clock");
    return this;
  }

  /** Sets the zone of episodes and queries that name none; UTC by default. */
  public EngramBuilder zone(ZoneId zone) {
    this.zone = requireNonNull(zone, "zone");
    return this;
  }

  /** Runs background work on this executor, in place of daemon threads. It is never shut down. */
  public EngramBuilder executor(Executor executor) {
    this.executor = requireNonNull(executor, "executor");
    return this;
  }

  /**
   * Loads the embedder and opens the store.
   *
   * @throws EngramException if either fails, or if the store was written with another embedder or
   *     in a newer format
   * @throws IllegalArgumentException if the store's location or token is malformed, the data source
   *     is of another database, or a key is declared twice
   */
  public Engram build() {
    // The embedder loads first, so that no store is left open if that fails.
    return Engine.open(settings(), openStore());
  }

  /**
   * Opens the store to verify, repair, copy or reindex it, even if {@link #build} would refuse it.
   * It uses this builder's store settings and keys, and loads the embedder only to reindex. A store
   * that does not exist is not created.
   *
   * @throws EngramException if the store is missing or cannot be reached
   * @throws IllegalArgumentException if the store's location or token is malformed
   */
  public Maintenance maintenance() {
    return new StoreMaintenance(
        opener(),
        storeOptions,
        new StoreMaintenance.Means(embedder, keys, EngramBuilder::openStore));
  }

  /** For tests, which cannot wait minutes for a call that hangs. */
  EngramBuilder callLimit(Duration limit) {
    callLimit = limit;
    return this;
  }

  /** For tests, whose journals are too short for checkpoints. */
  EngramBuilder pace(Segments.Pace pace) {
    this.pace = pace;
    return this;
  }

  Settings settings() {

    return new Settings(
        embedder.get().orElse(null),
        model,
        extractor,
        extractFacts,
        extractionInstructions,
        history,
        new Ranking(profiles, scorer, reranker, tokenCounter, new KeyRules(factKeys)),
        new Capture(captureFilters, redactSecrets, redactors),
        keys,
        retention,
        eraseAfter,
        forgetOnRequest,
        eraseOnRequest,
        reimportErased,
        cacheBytes,
        turnDeadline,
        serveCachedFor,
        failTurns,
        new Listeners(listeners),
        clock,
        zone,
        executor,
        callLimit,
        pace,
        EngramBuilder::openStore);
  }

  private Store openStore() {
    return opener().apply(storeOptions);
  }

  private Function<StoreOptions, Store> opener() {
    return store == null ? options -> Stores.open("engram4j.db", options) : store;
  }
}
