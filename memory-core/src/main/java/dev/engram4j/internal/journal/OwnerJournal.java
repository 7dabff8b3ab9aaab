package dev.engram4j.internal.journal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.Failures;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.DamageException;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.WindowMessageCodec;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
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
  private static final int MAX_CONFLICTS = 200;

  private final Store store;
  private final JournalCodec codec;
  private final JournalReader reader;

  private final String name;
  private final MemoryScope owner;
  private final Host cache;

  /** Held from a plan's decision to its append, so that this instance's writers never collide. */
  private final Lock writing = new ReentrantLock();

  /** The weight that the cache last saw. */
  volatile long weighed = OwnerState.EMPTY_BYTES;

  /** A hard deadline, which is enforced before any use of an owner. */
  public interface Expiry {
    /** Returns whether anything may be overdue. This is asked on every use, so it must be cheap. */
    boolean isDue(OwnerState state);

    /** Adds the erasure of all that is overdue to a change. */
    Object erase(OwnerState state, CommitBuilder change);
  }

  /** What a journal needs of the cache. It is called outside all locks. */
  interface Host {
    void advanced(OwnerJournal journal);

    void reweigh(OwnerJournal journal);

    void lostCommits();

    /** Returns what the store may hold of a window's message. The view keeps it whole. */
    WindowMessage storable(WindowMessage message);

    Instant now();

    /** Returns what erases an owner's overdue memories, if there is a deadline. */
    Optional<Expiry> expiry();

    /** Copies a write to an owner that is being merged on to the other. */
    void carryOver(OwnerJournal journal);
  }

  OwnerJournal(
      String name,
      MemoryScope owner,
      Store store,
      JournalCodec codec,
      Supplier<BoundedSearchIndex> search,
      Host cache) {
    this.name = name;
    this.owner = owner;
    this.store = store;
    this.codec = codec;
    this.reader =
        new JournalReader(store, name, codec, () -> new HotView(search.get()), this::lost);
    this.cache = cache;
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

  /** Returns whether the view has served a search since it was loaded. This takes no lock. */
  public boolean isWarm() {
    return reader.view().search().hasServed();
  }

  /** Reads a conversation's window and the pinned facts from the store, not through the view. */
  public Optional<Glimpse> glimpse(MemoryScope scope) {
    return Glimpse.read(this, codec, scope)
        .filter(seen -> cache.expiry().filter(expiry -> expiry.isDue(seen.state())).isEmpty());
  }

  /** Returns the last commit in the view, unless there is none or it is damaged. */
  public Optional<Position> position() {
    return reader.view().tip().position();
  }

  /** Returns the number of the last commit in the view. */
  public long sequence() {
    return reader.view().tip().sequence();
  }

  public Store store() {
    return store;
  }

  /** Catches up, then looks at the state. */
  public <T> T read(Function<OwnerState, T> look) {
    catchUp();
    return readCached(look);
  }

  /** Looks at the state as it stands. */
  public <T> T readCached(Function<OwnerState, T> look) {
    HotView view = reader.view();
    return lend(view, () -> look.apply(whole(view)));
  }

  /** Looks at the search index as it stands, under the view's read lock. */
  public <T> T readIndex(BiFunction<OwnerState, BoundedSearchIndex, T> look) {
    HotView view = reader.view();
    return view.reading(() -> look.apply(whole(view), view.search()));
  }

  /** Changes the search index, under the view's write lock. */
  public void changeIndex(BiConsumer<OwnerState, BoundedSearchIndex> change) {
    HotView view = reader.view();
    view.changing(() -> change.accept(whole(view), view.search()));
  }

  /** Returns what the erasures that the view knows of have left to remove from the store. */
  public Optional<PendingErasures.Backlog> erasureBacklog() {
    return reader.view().erasureBacklog();
  }

  /** Destroys the key of an epoch that an erasure has ended. */
  public void destroyKey(long epoch) {
    codec.destroyKey(epoch);
  }

  /** Brings the view up to every write that has returned, and erases what is past its deadline. */
  public void catchUp() {
    HotView.Tip before = reader.view().tip();
    if (!reader.fetch().tip().equals(before)) {
      cache.advanced(this);
    }
    dueExpiry().ifPresent(expiry -> upkeep(expiry::erase));
  }

  private Optional<Expiry> dueExpiry() {
    HotView view = reader.view();
    return cache.expiry().filter(expiry -> view.reading(() -> expiry.isDue(view.state())));
  }

  /**
   * Stores what a plan decides as one commit, under a scope of this owner. This is the only way to
   * add a memory or a message. If the owner is being merged, the write follows to the other one.
   */
  public <T> T write(MemoryScope scope, Plan<T> plan) {
    if (cache.expiry().isPresent() && (sequence() == 0 || dueExpiry().isPresent())) {
      catchUp();
    }
    T result = write(scope, plan, this::whole);
    HotView view = reader.view();
    if (view.reading(() -> view.state().forwardedTo().isPresent())) {
      cache.carryOver(this);
    }
    return result;
  }

  /**
   * Stores what concerns this very journal, and so must not follow a merge: a claim, a task's
   * progress, recall counts, the start of a merge or an erasure.
   */
  public <T> T upkeep(Plan<T> plan) {
    return write(owner, addingNothing(plan), this::whole);
  }

  /** Like {@link #upkeep}, even if commits cannot be read. Only erasure and repair may do that. */
  public <T> T upkeepRegardless(Plan<T> plan) {
    return write(owner, addingNothing(plan), HotView::state);
  }

  /** Returns what a plan would make of the state as it stands, and stores nothing. */
  public CommitBuilder preview(OwnerState state, Plan<?> plan) {
    CommitBuilder change =
        new CommitBuilder(sequence() + 1, owner, cache.now(), cache.expiry().isPresent());
    plan.decide(state, change);
    return change;
  }

  /** Catches up, then looks at as much of the state as can be read. */
  public <T> T readRegardless(Function<OwnerState, T> look) {
    HotView view = reader.fetch();
    return lend(view, () -> look.apply(view.state()));
  }

  /** Refuses a plan that adds items, unless it is an erasure, which may add a replacement. */
  private static <T> Plan<T> addingNothing(Plan<T> plan) {
    return (state, change) -> {
      T result = plan.decide(state, change);
      if (change.addsItems() && change.marker == null) {
        throw new IllegalStateException(
            "A memory must be added with write, which follows a merge.");
      }
      return result;
    };
  }

  private <T> T write(MemoryScope scope, Plan<T> plan, Function<HotView, OwnerState> stateOf) {
    HotView.Tip before = reader.view().tip();
    writing.lock();
    try {
      return commit(scope, plan, stateOf);
    } finally {
      writing.unlock();
      if (!reader.view().tip().equals(before)) {
        cache.advanced(this);
      }
    }
  }

  @GuardedBy("writing")
  private <T> T commit(MemoryScope scope, Plan<T> plan, Function<HotView, OwnerState> stateOf) {
    record Decision<R>(HotView.Tip after, long epoch, CommitBuilder change, R result) {}
    for (int conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      HotView view = reader.fetch();
      Decision<T> decision =
          lend(
              view,
              () -> {
                OwnerState state = stateOf.apply(view);
                CommitBuilder change =
                    new CommitBuilder(
                        view.tip().sequence() + 1, scope, cache.now(), cache.expiry().isPresent());
                T result = plan.decide(state, change);
                change.nameOwner(state);
                return new Decision<>(view.tip(), state.epoch(), change, result);
              });
      if (decision.change().isEmpty()
          || append(view, decision.after(), decision.epoch(), decision.change())) {
        return decision.result();
      }
      LockSupport.parkNanos(
          ThreadLocalRandom.current()
              .nextLong(1 + TimeUnit.MILLISECONDS.toNanos(Math.min(conflicts, 20))));
    }
    throw EngramException.retryable(
        "Other writers to " + owner + " won " + MAX_CONFLICTS + " times in a row. Try again.",
        null);
  }

  @GuardedBy("writing")
  private boolean append(HotView view, HotView.Tip after, long epoch, CommitBuilder change) {
    long sequence = after.sequence() + 1;
    Commit commit = new Commit(change.marker, List.copyOf(change.entries));
    byte[] payload = codec.encode(epoch, sequence, commit);
    Map<String, byte[]> blobs = new HashMap<>();
    change.blobs.forEach(
        (key, message) -> blobs.put(key, WindowMessageCodec.write(cache.storable(message))));
    putBlobs(epoch, blobs);
    boolean won =
        after.position().isPresent()
            ? store.append(name, after.position().get(), payload)
            : store.append(name, sequence, payload);
    if (!won && !wasErasedOnArrival(sequence, payload)) {
      discard(blobs.keySet());
      return false;
    }
    view.changing(
        () -> {
          if (view.tip().equals(after)) {
            reader.apply(view, after, List.of(payload), List.of(new Decoded(commit, false, null)));
            change.blobs.forEach(
                (key, message) -> view.state().windows().cache(key, Optional.of(message)));
          }
        });
    discard(change.obsoleteBlobs);
    return true;
  }

  /**
   * Returns whether our commit did land. If a reply is lost and the store repeats the append, an
   * erasure may have replaced the commit with its tombstone in between, so that the repeat looks
   * lost.
   */
  private boolean wasErasedOnArrival(long sequence, byte[] payload) {
    Position ours = Position.of(sequence, payload).orElseThrow();
    return store.read(name, sequence, 1).stream().anyMatch(ours::matches);
  }

  /** Returns the state, or throws if a commit that counts towards it could not be read. */
  private OwnerState whole(HotView view) {
    Map.Entry<Long, RuntimeException> first = view.state().unreadable().firstEntry();
    if (first == null) {
      return view.state();
    }
    String finding = String.valueOf(first.getValue().getMessage());
    if (first.getValue() instanceof EngramException aboutKey) {
      throw aboutKey.isRetryable()
          ? EngramException.retryable(finding, aboutKey)
          : EngramException.permanent(finding, aboutKey);
    }
    throw Failures.damaged(
        store.location(),
        "commit " + first.getKey() + " of " + describe(view.state().owner()) + " " + finding);
  }

  /** Runs a function under the view's read lock, fetching outside it the messages that it needs. */
  private <T> T lend(HotView view, Supplier<T> look) {
    while (true) {
      try {
        return view.reading(look);
      } catch (WindowTable.Unfetched wanted) {
        Map<String, byte[]> contents = getBlobs(wanted.blobs());
        view.changing(() -> view.state().windows().fetched(wanted, contents));
      }
    }
  }

  /**
   * Names the owner for a message. A journal that was opened by name learns it from its commits.
   */
  public String describe(Optional<MemoryScope> stored) {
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
        "The store {} has lost {} of {}, as after a failover or a restore. Memory goes on from what it has; an erasure that was lost must be repeated.",
        store.location(),
        commits,
        describe(Optional.empty()));
    cache.lostCommits();
  }

  /** Returns the contents of blobs by key, leaving out any that is missing or damaged. */
  public Map<String, byte[]> getBlobs(Collection<String> keys) {
    Map<String, byte[]> contents = new HashMap<>();
    if (!keys.isEmpty()) {
      store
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
    HotView view = reader.view();
    putBlobs(view.reading(() -> view.state().epoch()), contents);
  }

  private void putBlobs(long epoch, Map<String, byte[]> contents) {
    if (!contents.isEmpty()) {
      Map<String, byte[]> payloads = new HashMap<>();
      contents.forEach((key, content) -> payloads.put(key, codec.encodeBlob(epoch, key, content)));
      store.putBlobs(name, payloads);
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

  boolean isReadable() {
    HotView view = reader.view();
    return view.reading(() -> view.state().isWhole());
  }

  long weight() {
    HotView view = reader.view();
    return view.reading(view::weight);
  }

  // The outcome of the write is settled by now, and must not be reported as a failure.
  private void discard(Collection<String> blobs) {
    try {
      if (!blobs.isEmpty()) {
        store.deleteBlobs(name, blobs);
      }
    } catch (EngramException e) {
      log.warn(
          "Could not delete {} unused messages of {}; the owner's next erasure will.",
          blobs.size(),
          owner,
          e);
    }
  }
}
