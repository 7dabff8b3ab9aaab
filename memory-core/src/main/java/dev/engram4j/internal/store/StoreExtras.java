package dev.engram4j.internal.store;

import dev.engram4j.spi.store.Store;
import java.util.List;
import java.util.Optional;

/** What some of core's own stores offer beyond the contract. The defaults suit all others. */
public interface StoreExtras {
  static StoreExtras of(Store store) {
    return store instanceof StoreExtras extras ? extras : new StoreExtras() {};
  }

  /**
   * Runs work that erases many owners. The store may put off flushing this thread's writes, and
   * {@linkplain Store#scrub scrubbing}, until this returns.
   */
  default void inBulk(Runnable work) {
    work.run();
  }

  /**
   * Runs work so that its calls on this thread commit together, or not at all if it throws. Other
   * writers wait meanwhile, so it must be short and take no lock that they may hold.
   *
   * @return false, without running it, if this store gains nothing by that
   */
  default boolean tryInTransaction(Runnable work) {
    return false;
  }

  /**
   * Returns the keys of a journal's blobs that start with any of some prefixes, unless this store
   * would have to list them all to find those.
   */
  default Optional<List<String>> blobKeys(String journal, List<String> prefixes) {
    return Optional.empty();
  }

  /** Returns the browsable copy of the memories, where this store keeps one. */
  default Optional<Catalog> catalog() {
    return Optional.empty();
  }
}
