package dev.engram4j.internal.store;

import dev.engram4j.spi.store.Store;
import java.util.function.Supplier;

class InMemoryStoreTest extends CoreStoreContract {
  @Override
  public Supplier<Store> freshStore() {
    Store shared = Stores.inMemory();
    return () -> shared;
  }
}
