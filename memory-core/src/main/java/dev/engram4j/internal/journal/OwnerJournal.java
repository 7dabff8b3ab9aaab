package dev.engram4j.internal.journal;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.Failures;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Segment;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One owner's journal, and the way to read and change its hot view.
 *
 * <p>The journal is the only truth. A read first asks the store for commits past the view's. A
 * write decides on the view, then appends at the next sequence number; if another writer took that
 * slot, it catches up and decides again. So any number of these objects, in this process or others,
 * can serve one owner with no other coordination, and the cache may drop one at any moment.
 *
 * <p>Slots are never deleted or reused, or an instance that is behind would take the hole for the
 * end. Erasure therefore appends a marker, which restates what survives from the commits concerned,
 * and then overwrites those with tombstones. A tombstone is the same whoever writes it, so erasures
 * can race and be resumed.
 *
 * <p>Nothing waits for the store under the view's lock, so a slow store holds up no reader.
 */
public final class OwnerJournal {
  private static final Logger log = LoggerFactory.getLogger(OwnerJournal.class);

  public static final int PAGE = 1_000;

  private final OwnerCache cache;
  private final String name;
  private final MemoryScope owner;
  private final JournalCodec codec;
  private final ViewSource reader;
  private final JournalWriter writer;
  private final ReentrantLock migrating = new ReentrantLock();

  private final AtomicReference<@Nullable OfflineView> offline = new AtomicReference<>();

  /** The weight that the cache last saw. */
  volatile long weighed = OwnerState.EMPTY_BYTES;

  private volatile boolean lacksOutline;

  /** A hard deadline, which is enforced before any use of an owner. */
  public interface Expiry {
    /** Returns whether anything may be overdue. This is asked on every use, so it must be cheap. */
    boolean isDue(OwnerState state);

    /** Adds the erasure of all that is overdue to a change. */
    Object erase(OwnerState state, CommitBuilder change);
  }

  /** Opens a journal in the store, on a view that has read as far as it has. */
  OwnerJournal(OwnerCache cache, String name, MemoryScope owner, HotView view) {
    this.cache = cache;
    this.name = name;
    this.owner = owner;
    this.codec = cache.codec(name, owner);
    this.reader = new JournalReader(cache, name, owner, codec, view, this::lost);
    this.writer = new JournalWriter(this, reader, codec, cache);
  }

  OwnerJournal(OwnerCache cache, MemoryScope owner, OfflineView view) {
    this.cache = cache;
    this.name = Names.journal(owner);
    this.owner = owner;
    this.codec = cache.codec(name, owner);
    this.reader = view;
    this.writer = new JournalWriter(this, reader, codec, cache);
  }

  public String name() {
    return name;
  }

  public MemoryScope owner() {
    return owner;
  }

  /** Returns whether the journal has been read to its end once. */
  public boolean isLoaded() {
    return reader.isLoaded();
  }

  /** Tells the segments of the checkpoint, if and when this journal's first load has found them. */
  public void whileLoading(Consumer<List<Segment>> listener) {
    if (reader instanceof JournalReader online) {
      online.whileLoading(listener);
    }
  }

  /** Returns whether this is not loaded, nor being loaded from a checkpoint of moderate size. */
  public boolean loadsSlowly() {
    return reader instanceof JournalReader online && online.loadsSlowly();
  }

  /** Returns whether this has only what a {@link Glimpse} does. */
  public boolean isGlimpse() {
    return isOffline() && hasBlobs();
  }

  /** Returns whether blobs can be read, as they cannot without the store. */
  public boolean hasBlobs() {
    return !(reader instanceof OfflineView view) || view.blobSource().isPresent();
  }

  /** Returns the head of a checkpoint of the view, unless none can be made of it now. */
  public Optional<CheckpointHead> head() {
    return onView(reader.view(), HotView::head);
  }

  /** Returns whether this is that of an {@link OfflineView}, and so stores nothing. */
  public boolean isOffline() {
    return reader instanceof OfflineView;
  }

  /** Returns whether the view has served a search since it was loaded. This takes no lock. */
  public boolean isWarm() {
    return reader.view().search().hasServed();
  }

  /** Reads what a turn needs most from the store, not through the view. */
  public Optional<Glimpse> glimpse(MemoryScope scope) {
    return Glimpse.read(this, codec, scope)
        .filter(seen -> !cache.erasures().isLostIn(store(), name))
        .filter(seen -> !seen.state().episodes().hasMarkedRequests())
        .filter(seen -> cache.expiry().filter(expiry -> expiry.isDue(seen.state())).isEmpty());
  }

  /** Returns whether a glimpse has found the outline or its front missing or damaged. */
  public boolean lacksOutline() {
    return lacksOutline;
  }

  public void lacksOutline(boolean lacks) {
    lacksOutline = lacks;
  }

  /** Returns the last commit in the view, unless there is none or it is damaged. */
  public Optional<Position> position() {
    return reader.view().tip().position();
  }

  /** Returns the number of the last commit in the view. */
  public long sequence() {
    return reader.view().tip().sequence();
  }

  /** Returns the present moment in the view, which is exact if that has just caught up. */
  public Since since(Instant now, boolean isExact) {
    return reader.view().since(now, isExact);
  }

  public Store store() {
    return cache.store();
  }

  /** Catches up, then looks at the state. */
  public <T> T read(Function<OwnerState, T> look) {
    catchUp();
    return readCached(look);
  }

  /** Looks at the state as it stands. */
  public <T> T readCached(Function<OwnerState, T> look) {
    return lend(reader.view(), (view, state) -> look.apply(whole(state)));
  }

  /** Catches up, then looks at as much of the state as can be read. */
  public <T> T readRegardless(Function<OwnerState, T> look) {
    return lend(reader.fetch(), (view, state) -> look.apply(state));
  }

  /** Looks at the search index as it stands, under the view's read lock. */
  public <T> T readIndex(BiFunction<OwnerState, BoundedSearchIndex, T> look) {
    return onView(
        reader.view(), view -> view.read(state -> look.apply(whole(state), view.search())));
  }

  /** Changes the search index, under the view's write lock. */
  public void changeIndex(BiConsumer<OwnerState, BoundedSearchIndex> change) {
    onView(
        reader.view(),
        view -> {
          view.change(state -> change.accept(whole(state), view.search()));
          return true;
        });
  }

  /** Returns what the erasures that the view knows of have left to remove from the store. */
  public Optional<PendingErasures.Backlog> erasureBacklog() {
    return onView(reader.view(), HotView::erasureBacklog);
  }

  /** Returns the erasures in the view that were asked for after a moment. */
  public List<KnownErasure> erasuresAfter(Instant time) {
    return reader.view().erasureLog().erasures().stream()
        .filter(erasure -> erasure.reach().time().isAfter(time))
        .toList();
  }

  /** Destroys the key of an epoch that an erasure has ended. */
  public void destroyKey(long epoch) {
    codec.destroyKey(epoch);
  }

  /** Brings the view up to every write that has returned, and erases what is past its deadline. */
  public void catchUp() {
    HotView before = reader.view();
    HotView.Tip tip = before.tip();
    if (!reader.fetch().tip().equals(tip) || before.isHandedOver()) {
      cache.advanced(this);
    }
    dueExpiry().ifPresent(expiry -> upkeep(expiry::erase));
    migrate();
  }

  /** The migration catches up too, on this thread, and other threads wait for it. */
  private void migrate() {
    if (knowsOwner() && awaitsMigration() && !migrating.isHeldByCurrentThread()) {
      migrating.lock();
      try {
        cache.migrate(this);
      } finally {
        migrating.unlock();
      }
    }
  }

  /** Puts off the migration until the result is run, on this thread. Others wait for it. */
  public Runnable deferMigration() {
    migrating.lock();
    return () -> {
      migrating.unlock();
      migrate();
    };
  }

  /** Returns whether this thread is migrating the journal, or has put that off. */
  boolean isMigratedHere() {
    return migrating.isHeldByCurrentThread();
  }

  boolean awaitsMigration() {
    return look(state -> state.episodes().hasMarkedRequests());
  }

  private Optional<Expiry> dueExpiry() {
    return cache.expiry().filter(expiry -> look(expiry::isDue));
  }

  /**
   * Stores what a plan decides as one commit, under a scope of this owner. This is the only way to
   * add a memory or a message. If the owner is being merged, the write follows to the other one.
   */
  public <T> T write(MemoryScope scope, Plan<T> plan) {
    if (cache.expiry().isPresent() && (sequence() == 0 || dueExpiry().isPresent())) {
      catchUp();
    }
    T result = writer.write(scope, (state, change) -> plan.decide(whole(state), change));
    if (look(OwnerState::forwardedTo).isPresent()) {
      cache.carryOver(this);
    }
    migrate();
    return result;
  }

  /**
   * Stores what concerns this very journal, and so must not follow a merge: a claim, a task's
   * progress, recall counts, the start of a merge or an erasure.
   */
  public <T> T upkeep(Plan<T> plan) {
    return upkeepRegardless((state, change) -> plan.decide(whole(state), change));
  }

  /** Like {@link #upkeep}, even if commits cannot be read. Only erasure and repair may do that. */
  public <T> T upkeepRegardless(Plan<T> plan) {
    return writer.write(
        owner,
        (state, change) -> {
          T result = plan.decide(state, change);
          // An erasure may add an item, which replaces one that it erases.
          if (change.addsItems() && change.marker == null) {
            throw new IllegalStateException(
                "A memory must be added with write, which follows a merge.");
          }
          return result;
        });
  }

  /** Returns what a plan would make of the state as it stands, and stores nothing. */
  public <T> T preview(OwnerState state, Plan<T> plan) {
    return plan.decide(state, new CommitBuilder(sequence() + 1, owner, cache));
  }

  /** Returns the state, or throws if a commit that counts towards it could not be read. */
  private OwnerState whole(OwnerState state) {
    Map.Entry<Long, RuntimeException> first = state.unreadable().firstEntry();
    if (first == null) {
      return state;
    }
    String finding = String.valueOf(first.getValue().getMessage());
    if (first.getValue() instanceof EngramException aboutKey) {
      throw aboutKey.isRetryable()
          ? EngramException.retryable(finding, aboutKey)
          : EngramException.permanent(finding, aboutKey);
    }
    throw Failures.damaged(
        store().location(),
        "commit " + first.getKey() + " of " + describe(state.owner()) + " " + finding);
  }

  /** Runs a function under the view's read lock, fetching outside it the messages that it needs. */
  <T> T lend(HotView first, BiFunction<HotView, OwnerState, T> look) {
    return onView(
        first,
        view -> {
          while (true) {
            try {
              return view.read(state -> look.apply(view, state));
            } catch (WindowTable.Unfetched wanted) {
              Map<String, byte[]> contents = getBlobs(wanted.blobs());
              reader.beforeChange();
              view.change(state -> state.windows().fetched(wanted, contents));
            }
          }
        });
  }

  private <T> T look(Function<OwnerState, T> look) {
    return onView(reader.view(), view -> view.read(look));
  }

  /** Uses a view, or the one that replaces it if it has been handed over. */
  private <T> T onView(HotView first, Function<HotView, T> use) {
    HotView view = first;
    while (true) {
      try {
        return use.apply(view);
      } catch (HotView.HandedOver e) {
        view = reader.fetch();
      }
    }
  }

  HotView view() {
    return reader.view();
  }

  /**
   * Returns the offline view, which has the owner's past if the store has confirmed that lately.
   */
  OfflineView offline(OwnerCache offlineOwners, Instant oldest) {
    boolean isFresh =
        reader instanceof JournalReader online
            && online.confirmedAt().isAfter(oldest)
            && cache.erasures().of(name).stream()
                .allMatch(log -> view().history().follows(log.history()));
    return requireNonNull(
        offline.updateAndGet(
            kept -> {
              HotView real = reader.view();
              if (isFresh && kept != null && kept.isWhole() && kept.isBuiltOn(real)) {
                return kept;
              } else if (isFresh && real.isSound()) {
                return new OfflineView(offlineOwners, owner, real, true, null);
              }
              return kept != null && !kept.isWhole()
                  ? kept
                  : new OfflineView(offlineOwners, owner, cache.newView(owner), false, null);
            }));
  }

  /** Drops the offline view, unless it still has all that the real one has. */
  void dropOutdatedOffline() {
    offline.updateAndGet(
        kept -> kept != null && kept.isWhole() && kept.isBuiltOn(reader.view()) ? kept : null);
  }

  void dropOffline() {
    offline.set(null);
  }

  /**
   * Names the owner for a message. A journal that was opened by name learns it from its commits.
   */
  private String describe(Optional<MemoryScope> stored) {
    return (knowsOwner() ? Optional.of(owner) : stored)
        .map(MemoryScope::toString)
        .orElse("the journal " + name);
  }

  /** Returns false for a journal that was opened by name. */
  boolean knowsOwner() {
    return name.equals(Names.journal(owner));
  }

  private void lost(String commits) {
    log.warn(
        "The store {} has lost {} of {}, as after a failover or a restore. Memory goes on from what it has, and repeats the erasures that this instance knows of.",
        store().location(),
        commits,
        describe(Optional.empty()));
    cache.lostWrites();
  }

  /** Returns the contents of blobs by key, leaving out any that is missing or damaged. */
  public Map<String, byte[]> getBlobs(Collection<String> keys) {
    if (reader instanceof OfflineView view) {
      return view.blobSource().map(real -> real.getBlobs(keys)).orElse(Map.of());
    }
    Map<String, byte[]> contents = new HashMap<>();
    if (!keys.isEmpty()) {
      store()
          .getBlobs(name, keys)
          .forEach(
              (key, payload) -> {
                try {
                  contents.put(key, codec.decodeBlob(key, payload));
                } catch (DamageException e) {
                  log.warn(
                      "The blob {} of {} {}, and is left out.",
                      key,
                      describe(Optional.empty()),
                      e.getMessage());
                }
              });
    }
    return contents;
  }

  /** Writes blobs that a later commit will account for. */
  public void putBlobs(Map<String, byte[]> contents) {
    putBlobs(look(OwnerState::epoch), contents);
  }

  void putBlobs(long epoch, Map<String, byte[]> contents) {
    if (!contents.isEmpty()) {
      Map<String, byte[]> payloads = new HashMap<>();
      contents.forEach((key, content) -> payloads.put(key, codec.encodeBlob(epoch, key, content)));
      store().putBlobs(name, payloads);
    }
  }

  /** Tells the cache that the view has grown other than by a commit. */
  public void reweigh() {
    cache.reweigh(this);
  }

  /** Has the background look for work, although no commit has made any. */
  public void askForUpkeep() {
    cache.advanced(this);
  }

  long weight() {
    return reader.view().weight()
        + Optional.ofNullable(offline.get()).map(OfflineView::weight).orElse(0L);
  }
}
