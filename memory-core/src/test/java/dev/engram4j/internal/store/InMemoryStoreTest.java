package dev.engram4j.internal.store;

import java.util.function.Supplier;

class InMemoryStoreTest extends StoreContract {
  @Override
  Supplier<Store> freshStore() {
    Store shared = Stores.inMemory();
    return () -> shared;
  }
}
