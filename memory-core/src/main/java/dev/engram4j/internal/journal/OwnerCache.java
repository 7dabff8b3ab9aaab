package dev.engram4j.internal.journal;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.WindowRedaction;
import dev.engram4j.internal.support.Listeners;
import dev.engram4j.internal.support.OwnerFailures;
import dev.engram4j.internal.support.Workers;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.MemoryListener;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The cache of owners' journals, bounded by bytes. A journal enters it empty and loads under its
 * own lock, so no owner waits for the cache while another loads.
 */
public sealed class OwnerCache permits OfflineOwners {
  private static final Logger log = LoggerFactory.getLogger(OwnerCache.class);
  private static final int UNIT_BYTES = 1_024;
  private static final long ERASURE_BYTES = 16 << 20;

  /** Stands in for the owner of a journal that is opened by name. */
  private static final MemoryScope UNKNOWN = MemoryScope.shared("unknown");

  private final Store store;
  private final @Nullable KeyProvider keys;
  private final long ownerBytes;
  private final Cache<MemoryScope, OwnerJournal> cache;

  /**
   * One that is evicted while it loads comes back from here, so that no owner loads twice at once.
   */
  private final Cache<MemoryScope, OwnerJournal> loading =
      Caffeine.newBuilder().executor(Runnable::run).weakValues().build();

  private final ErasureMemory erasures = new ErasureMemory(ERASURE_BYTES);
  private final Admission admission;
  private final Listeners listeners;
  private final Clock clock;
  private final WindowRedaction redaction;
  private final Optional<OwnerJournal.Expiry> expiry;
  private volatile Consumer<OwnerJournal> watcher = journal -> {};
  private volatile Consumer<OwnerJournal> merger = journal -> {};
  private volatile Consumer<OwnerJournal> migrator = journal -> {};
  private volatile BiConsumer<OwnerJournal, LostErasures> repeater = (journal, lost) -> {};
  private volatile Runnable onLoss = () -> {};
  private volatile Optional<Runnable> admit = Optional.empty();
  private volatile Optional<Workers> loaders = Optional.empty();
  private volatile WaitingWrites waiting = WaitingWrites.NONE;
  private final AtomicBoolean used = new AtomicBoolean();
  private volatile boolean closed;

  /**
   * Creates an empty cache.
   *
   * @param redactor takes the secrets out of a window's message on its way to the store
   * @param expiry the hard deadline to enforce, if there is one
   */
  public OwnerCache(
      Store store,
      @Nullable KeyProvider keys,
      long cacheBytes,
      Listeners listeners,
      Clock clock,
      UnaryOperator<String> redactor,
      Optional<OwnerJournal.Expiry> expiry) {
    this.redaction = new WindowRedaction(redactor);
    this.expiry = expiry;
    this.clock = clock;
    this.listeners = listeners;
    this.store = store;
    this.keys = keys;
    this.ownerBytes = cacheBytes / 4 * 3;
    this.admission = new Admission(cacheBytes);
    // An entry heavier than the cache would be dropped at once, and loaded again for every call.
    this.cache =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(Math.max(1, cacheBytes / UNIT_BYTES))
            .<MemoryScope, OwnerJournal>weigher(
                (owner, journal) ->
                    (int) Math.max(1, Math.min(journal.weighed, ownerBytes) / UNIT_BYTES))
            .build();
  }

  /** Creates a cache like another, which is connected to nothing and tells no listener. */
  OwnerCache(
      OwnerCache like,
      Store store,
      @Nullable KeyProvider keys,
      Optional<OwnerJournal.Expiry> expiry) {
    this(
        store,
        keys,
        like.ownerBytes / 3 * 4,
        new Listeners(List.of()),
        like.clock,
        like.redaction.redactor(),
        expiry);
  }

  /**
   * Connects the parts that need this cache and so are made after it. They are called outside all
   * locks.
   *
   * @param watcher is told whenever a cached view has advanced
   * @param merger carries a write over when its owner is being merged
   * @param migrator migrates the requests that an earlier release stored
   */
  public void connect(
      Consumer<OwnerJournal> watcher,
      Consumer<OwnerJournal> merger,
      Consumer<OwnerJournal> migrator) {
    this.migrator = migrator;
    this.watcher = watcher;
    this.merger = merger;
  }

  /**
   * Says how to recover from a loss in the store.
   *
   * @param repeater applies lost erasures again, to a journal that nobody else sees yet
   * @param onLoss is told of each loss, under an owner's locks
   * @param admit writes the manifest if that is missing
   */
  public void recoverBy(
      BiConsumer<OwnerJournal, LostErasures> repeater, Runnable onLoss, Runnable admit) {
    this.admit = Optional.of(admit);
    this.repeater = repeater;
    this.onLoss = onLoss;
  }

  /** Has journals load from their checkpoints. Maintenance does not, since it must meet damage. */
  public void useCheckpoints(Workers workers) {
    loaders = Optional.of(workers);
  }

  /** Has {@link #read}, {@link #write} and {@link #settled} follow the writes that wait. */
  public void orderAfter(WaitingWrites writes) {
    this.waiting = writes;
  }

  /** Opens a cache for a job that runs on a bare store, outside any memory. */
  public static OwnerCache forMaintenance(Store store, @Nullable KeyProvider keys) {
    return new OwnerCache(
        store,
        keys,
        Runtime.getRuntime().maxMemory() / 4,
        new Listeners(List.of()),
        Clock.systemUTC(),
        UnaryOperator.identity(),
        Optional.empty());
  }

  public Store store() {
    return store;
  }

  /** Returns the journal of the scope's owner, which may not have loaded yet. */
  public OwnerJournal of(MemoryScope scope) {
    requireOpen();
    return cache.get(
        scope.owner(),
        owner ->
            Optional.ofNullable(loading.getIfPresent(owner))
                .filter(journal -> !journal.isLoaded())
                .orElseGet(() -> openToLoad(owner)));
  }

  /** Returns whether an owner's journal is here, and has been read. */
  public boolean isCached(MemoryScope owner) {
    OwnerJournal journal = cache.policy().getIfPresentQuietly(owner);
    return journal != null && journal.isLoaded();
  }

  /** Returns whether any load is waiting for memory. */
  public boolean isCrowded() {
    return admission.isCrowded();
  }

  /**
   * Returns the journal once its owner's waiting writes are stored, and throws if they cannot be.
   */
  public OwnerJournal settled(MemoryScope scope) {
    // A waiting write would wait for the migration in turn.
    if (!of(scope).isMigratedHere()) {
      waiting.settle(scope.owner());
    }
    return of(scope);
  }

  /** Stores the waiting writes of some scopes, for a call that is about no one owner. */
  public void settle(Predicate<MemoryScope> scopes) {
    waiting.owners(scopes).forEach(waiting::settle);
  }

  /** Like {@link #settle}, but passes over an owner that fails, as a listing does. */
  public void trySettle(String prefix) {
    OwnerFailures failures = new OwnerFailures();
    waiting
        .owners(scope -> Names.journal(scope.owner()).startsWith(prefix))
        .forEach(owner -> failures.attempt(() -> settled(owner)));
  }

  /** Returns the present moment in an owner's journal, without reading the store. */
  public Since now(MemoryScope scope) {
    OwnerJournal journal = cache.policy().getIfPresentQuietly(scope.owner());
    return journal == null
        ? new Since(now(), 0, Instant.EPOCH, false)
        : journal.since(now(), false);
  }

  /** Looks at the latest state of the scope's owner. */
  public <T> T read(MemoryScope scope, Function<OwnerState, T> look) {
    return settled(scope).read(look);
  }

  /** Writes to the scope's owner; see {@link OwnerJournal#write}. */
  public <T> T write(MemoryScope scope, Plan<T> plan) {
    return settled(scope).write(scope, plan);
  }

  /**
   * Opens each journal whose name starts with the prefix, outside the cache. Its state names the
   * owner; the scopes of its entries are right only in what lies within the owner.
   */
  public Stream<OwnerJournal> byPrefix(String prefix) {
    return names(prefix).stream().map(this::byName);
  }

  /** Returns the names of the owners' journals that start with the prefix, in order. */
  public List<String> names(String prefix) {
    requireOpen();
    return store.journals(prefix).stream().filter(Names::isOfOwner).toList();
  }

  /** Returns every owner that has anything stored, damaged ones too. This reads every journal. */
  public List<MemoryScope> all() {
    return byPrefix("")
        .flatMap(journal -> journal.readRegardless(OwnerState::owner).stream())
        .toList();
  }

  /** Opens a journal outside the cache, as {@link #byPrefix} does. */
  public OwnerJournal byName(String name) {
    requireOpen();
    return open(name, UNKNOWN);
  }

  /** Drops an owner from the heap. */
  public void evict(MemoryScope owner) {
    loading.invalidate(owner);
    cache.invalidate(owner);
  }

  /** Drops all offline views, since an erasure has stopped turns that no owner's journal names. */
  public void dropOffline() {
    cache.asMap().values().forEach(OwnerJournal::dropOffline);
  }

  /** Forgets the erasures of a journal whose last commits were rolled back. */
  public void rolledBack(OwnerJournal journal) {
    erasures.forget(journal.name(), journal.view().erasureLog());
  }

  /** Returns whether any journal has been read since this was last asked. */
  public boolean wasUsed() {
    return used.getAndSet(false);
  }

  /** Returns whether the store lacks the latest erasure that this instance knows of. */
  public boolean hasLostLatestErasure() {
    return erasures.latest().filter(name -> erasures.isLostIn(store, name)).isPresent();
  }

  /** Repeats each erasure that the store has lost, also for owners that nobody asks for. */
  public void repeatLostErasures() {
    OwnerFailures failures = new OwnerFailures();
    for (String name : erasures.journals()) {
      failures.attempt(
          () -> erasures.isLostIn(store, name) && byName(name).readRegardless(state -> true));
    }
    failures.throwIfAny();
  }

  /** Returns the estimated size of the cached views. */
  public long cachedBytes() {
    cache.cleanUp();
    return cache.policy().eviction().orElseThrow().weightedSize().orElseThrow() * UNIT_BYTES;
  }

  /** Refuses further use. */
  public void close() {
    closed = true;
    cache.invalidateAll();
  }

  public boolean isClosed() {
    return closed;
  }

  /** Throws if the memory has been closed. */
  public void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This Engram is closed.");
    }
  }

  private OwnerJournal openToLoad(MemoryScope owner) {
    OwnerJournal journal = open(Names.journal(owner), owner);
    loading.put(owner, journal);
    return journal;
  }

  Admission admission() {
    return admission;
  }

  Optional<CheckpointReader> checkpointReader(String name, MemoryScope owner, JournalCodec codec) {
    return loaders.map(workers -> new CheckpointReader(store, name, owner, codec, workers));
  }

  private OwnerJournal open(String name, MemoryScope owner) {
    return new OwnerJournal(this, name, owner, newView(owner));
  }

  JournalCodec codec(String name, MemoryScope owner) {
    return new JournalCodec(name, owner, keys);
  }

  void noteUse() {
    if (!used.get()) {
      used.set(true);
    }
  }

  ErasureMemory erasures() {
    return erasures;
  }

  /** Repeats erasures on a view that is not in use yet, and returns the view that has them. */
  HotView repeat(String name, MemoryScope owner, HotView view, LostErasures lost) {
    OwnerJournal aside =
        new OwnerJournal(new OwnerCache(this, store, keys, Optional.empty()), name, owner, view);
    if (!lost.erasures().isEmpty()) {
      repeater.accept(aside, lost);
      log.info(
          "Repeated {} erasures that the store had lost, in the journal {}.",
          lost.erasures().size(),
          name);
    }
    return aside.view();
  }

  /** A store that has come back empty looks new to an owner that this instance had not read. */
  void beforeFirstCommit() {
    if (admit.isPresent() && store.read(Manifest.JOURNAL, 1, 1).isEmpty()) {
      admit.get().run();
    }
  }

  void lostWrites() {
    listeners.tell(MemoryListener::storeLostWrites);
    onLoss.run();
  }

  HotView newView(MemoryScope owner) {
    return new HotView(newIndex(owner));
  }

  BoundedSearchIndex newIndex(MemoryScope owner) {
    return newIndex(owner, any -> true);
  }

  BoundedSearchIndex newIndex(MemoryScope owner, Predicate<Episode> isSearched) {
    return new BoundedSearchIndex(owner, ownerBytes, isSearched);
  }

  public Listeners listeners() {
    return listeners;
  }

  /** Returns what the store may hold of a window's message. The view keeps it whole. */
  WindowMessage storable(WindowMessage message) {
    return redaction.of(message);
  }

  String redact(String text) {
    return redaction.redactor().apply(text);
  }

  void migrate(OwnerJournal journal) {
    migrator.accept(journal);
  }

  Instant now() {
    return clock.instant();
  }

  /** Returns what erases an owner's overdue memories, if there is a deadline. */
  Optional<OwnerJournal.Expiry> expiry() {
    return expiry;
  }

  /** Copies a write to an owner that is being merged on to the other. No lock may be held. */
  void carryOver(OwnerJournal journal) {
    merger.accept(journal);
  }

  /** Notes that a journal's view has gained commits. No lock may be held. */
  void advanced(OwnerJournal journal) {
    if (!journal.knowsOwner() || journal.view().isHandedOver()) {
      return;
    }
    journal.dropOutdatedOffline();
    if (journal.view().isSound()) {
      reweigh(journal);
      // Until then, background work would see what an earlier release had withheld.
      if (!journal.awaitsMigration()) {
        watcher.accept(journal);
      }
    } else if (!journal.view().isHandedOver()) {
      // The next call starts afresh, by when the key may be there or the damage repaired.
      cache.asMap().remove(journal.owner(), journal);
    }
  }

  void reweigh(OwnerJournal journal) {
    long weight = journal.weight();
    if (Math.abs(weight - journal.weighed) > journal.weighed / 32) {
      journal.weighed = weight;
      cache.asMap().replace(journal.owner(), journal, journal);
    }
  }
}
