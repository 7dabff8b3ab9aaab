package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramBuilder;
import dev.engram4j.admin.CopyResult;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.admin.ReindexResult;
import dev.engram4j.admin.VerifyResult;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds a store open without an engine, and runs the jobs of this package on it. */
public final class StoreMaintenance implements Maintenance {
  private final Store store;
  private final Supplier<Store> reopen;
  private final Function<EngramBuilder, Store> openTarget;
  private final Supplier<Optional<Embedder>> embedder;
  private final @Nullable KeyProvider keys;
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * Opens a store, and fails rather than create it.
   *
   * @param openTarget opens the store that another builder names
   */
  public StoreMaintenance(
      Function<StoreOptions, Store> open,
      StoreOptions options,
      Function<EngramBuilder, Store> openTarget,
      Supplier<Optional<Embedder>> embedder,
      @Nullable KeyProvider keys) {
    this.store = open.apply(options.createSchema(false));
    this.reopen = () -> open.apply(options);
    this.openTarget = openTarget;
    this.embedder = embedder;
    this.keys = keys;
  }

  @Override
  public VerifyResult verify(ProgressListener listener) {
    check(listener);
    return new Verify(store, keys, false, listener).run();
  }

  @Override
  public VerifyResult repair(ProgressListener listener) {
    check(listener);
    return new Verify(store, keys, true, listener).run();
  }

  @Override
  public CopyResult copyTo(EngramBuilder target, ProgressListener listener) {
    check(listener);
    // A source that cannot be copied must leave no new, empty target behind.
    Inventory.manifestOf(store);
    return using(openTarget.apply(target), copy -> Copy.run(store, copy, listener));
  }

  @Override
  public ReindexResult reindex(ProgressListener listener) {
    check(listener);
    Embedder next =
        embedder
            .get()
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "Reindexing needs an embedder. Give one to EngramBuilder.embedder."));
    // Opened again with the builder's own options, since Chroma must create the embedder's catalog.
    return using(reopen.get(), creating -> Reindex.run(creating, next, keys, listener));
  }

  @Override
  public long pruneVectors(ProgressListener listener) {
    check(listener);
    return Reindex.prune(store, listener);
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      store.close();
    }
  }

  private void check(ProgressListener listener) {
    requireNonNull(listener, "listener");
    if (closed.get()) {
      throw new IllegalStateException("This maintenance is closed.");
    }
  }

  /** Closes a store after a job, unless a builder that holds an open store gave this one again. */
  @SuppressWarnings("ReferenceEquality")
  private <T> T using(Store other, Function<Store, T> job) {
    try {
      return job.apply(other);
    } finally {
      if (other != store) {
        other.close();
      }
    }
  }
}
