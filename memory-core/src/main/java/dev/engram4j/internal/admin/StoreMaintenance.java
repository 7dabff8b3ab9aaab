package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramBuilder;
import dev.engram4j.admin.CopyResult;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.admin.ReindexResult;
import dev.engram4j.admin.VerifyResult;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs the jobs of this package on a store: one that it has opened, or that of an open memory. */
public final class StoreMaintenance implements Maintenance {
  private final Store store;
  private final Supplier<Store> reopen;
  private final @Nullable OwnerCache memory;
  private final Means means;
  private final AtomicBoolean closed = new AtomicBoolean();

  /**
   * What the jobs need of the builder.
   *
   * @param openTarget opens the store that another builder names
   */
  public record Means(
      Supplier<Optional<Embedder>> embedder,
      @Nullable KeyProvider keys,
      Function<EngramBuilder, Store> openTarget) {}

  /** Opens a store, and fails rather than create it. */
  public StoreMaintenance(Function<StoreOptions, Store> open, StoreOptions options, Means means) {
    this.store = open.apply(options.createSchema(false));
    this.reopen = () -> open.apply(options);
    this.memory = null;
    this.means = means;
  }

  /** Borrows the store of an open memory. */
  public StoreMaintenance(OwnerCache memory, Means means) {
    this.store = memory.store();
    this.reopen = memory::store;
    this.memory = memory;
    this.means = means;
  }

  @Override
  public VerifyResult verify(ProgressListener listener) {
    check(listener);
    return new Verify(store, means.keys(), false, listener).run();
  }

  @Override
  public VerifyResult repair(ProgressListener listener) {
    check(listener);
    return new Verify(store, means.keys(), true, listener).run();
  }

  @Override
  public CopyResult copyTo(EngramBuilder target, ProgressListener listener) {
    check(listener);
    // A source that cannot be copied must leave no new, empty target behind.
    Inventory.manifestOf(store);
    return using(means.openTarget().apply(target), copy -> new Copy(store, copy, listener).run());
  }

  @Override
  public ReindexResult reindex(ProgressListener listener) {
    check(listener);
    Embedder own =
        means
            .embedder()
            .get()
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "Reindexing needs an embedder. Give one to EngramBuilder.embedder."));
    return reindex(own, listener);
  }

  @Override
  public ReindexResult reindex(Embedder embedder, ProgressListener listener) {
    requireNonNull(embedder, "embedder");
    check(listener);
    // Opened again with the builder's own options, since Chroma must create the embedder's catalog.
    return using(reopen.get(), creating -> Reindex.run(creating, embedder, means.keys(), listener));
  }

  @Override
  public long pruneVectors(ProgressListener listener) {
    check(listener);
    return Reindex.prune(store, listener);
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true) && memory == null) {
      store.close();
    }
  }

  private void check(ProgressListener listener) {
    requireNonNull(listener, "listener");
    if (closed.get()) {
      throw new IllegalStateException("This maintenance is closed.");
    }
    if (memory != null) {
      memory.requireOpen();
    }
  }

  /** Closes a store after a job, unless it is the one that this maintenance works on. */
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
