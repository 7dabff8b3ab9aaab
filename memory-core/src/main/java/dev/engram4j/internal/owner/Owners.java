package dev.engram4j.internal.owner;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.Scopes;
import dev.engram4j.internal.journal.JournalCodec;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.journal.Names;
import dev.engram4j.internal.store.Store;
import dev.engram4j.spi.KeyProvider;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The cache of owners' journals, bounded by bytes. A journal enters it empty and loads under its
 * own lock, so a slow owner never holds up another.
 */
public final class Owners {
  private static final int UNIT_BYTES = 1_024;
  private static final int MAX_FORWARDS = 8;

  /** Stands in for the owner of a journal that is opened by name. */
  private static final MemoryScope UNKNOWN = MemoryScope.shared("unknown");

  private final Store store;
  private final @Nullable KeyProvider keys;
  private final long ownerBytes;
  private final Cache<MemoryScope, OwnerJournal> cache;
  private final List<Consumer<OwnerJournal>> watchers = new CopyOnWriteArrayList<>();
  private final OwnerJournal.Observer observer = new Reweigher();
  private volatile boolean closed;

  public Owners(Store store, @Nullable KeyProvider keys, long cacheBytes) {
    this.store = store;
    this.keys = keys;
    this.ownerBytes = cacheBytes / 4 * 3;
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

  /** Calls the watcher, outside all locks, whenever a cached view has advanced. */
  public void watch(Consumer<OwnerJournal> watcher) {
    watchers.add(watcher);
  }

  /** Returns the journal of the scope's owner, which may not have loaded yet. */
  public OwnerJournal of(MemoryScope scope) {
    requireOpen();
    return cache.get(scope.owner(), owner -> open(Names.journal(owner), owner));
  }

  /** Looks at the latest state of the scope's owner. */
  public <T> T read(MemoryScope scope, Function<OwnerState, T> look) {
    return of(scope).read(look);
  }

  /** Writes under a scope, or under the same place in the owner that it is being merged into. */
  public <T> T write(MemoryScope scope, Plan<T> plan) {
    MemoryScope target = scope;
    for (int hops = 0; hops < MAX_FORWARDS; hops++) {
      OwnerJournal journal = of(target);
      Optional<T> result =
          journal.write(
              target,
              (state, change) ->
                  state.forwardedTo().isPresent()
                      ? Optional.empty()
                      : Optional.of(plan.decide(state, change)));
      if (result.isPresent()) {
        return result.get();
      }
      target = Scopes.moved(scope, journal.peek(OwnerState::forwardedTo).orElse(target));
    }
    throw new IllegalStateException(
        "Unfinished merges forward " + scope + " in a circle. Erase or merge one of its owners.");
  }

  /**
   * Opens each journal whose name starts with the prefix, outside the cache. Its state names the
   * owner; the scopes of its entries are right only in what lies within the owner.
   */
  public Stream<OwnerJournal> byPrefix(String prefix) {
    requireOpen();
    return store.journals(prefix).stream()
        .filter(name -> !name.equals(Manifest.JOURNAL))
        .map(name -> open(name, UNKNOWN));
  }

  /** Returns every owner that has anything stored. This reads every journal. */
  public List<MemoryScope> all() {
    return byPrefix("").flatMap(journal -> journal.read(OwnerState::owner).stream()).toList();
  }

  /** Drops an owner from the heap. */
  public void evict(MemoryScope owner) {
    cache.invalidate(owner);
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

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("This Engram is closed.");
    }
  }

  private OwnerJournal open(String name, MemoryScope owner) {
    return new OwnerJournal(
        name,
        owner,
        store,
        new JournalCodec(name, owner, keys),
        new SearchWindow(owner, ownerBytes),
        observer);
  }

  private final class Reweigher implements OwnerJournal.Observer {
    @Override
    public void advanced(OwnerJournal journal) {
      if (!journal.name().equals(Names.journal(journal.owner()))) {
        return;
      }
      if (journal.view.reading(journal.view::isReadable)) {
        grew(journal);
        watchers.forEach(watcher -> watcher.accept(journal));
      } else {
        // The next call starts afresh, by when the key may be there.
        cache.asMap().remove(journal.owner(), journal);
      }
    }

    @Override
    public void grew(OwnerJournal journal) {
      long weight = journal.view.reading(journal.view::weight);
      if (Math.abs(weight - journal.weighed) > journal.weighed / 32) {
        journal.weighed = weight;
        cache.asMap().replace(journal.owner(), journal, journal);
      }
    }
  }
}
