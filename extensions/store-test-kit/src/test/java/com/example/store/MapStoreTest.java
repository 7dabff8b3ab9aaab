package com.example.store;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testkit.StoreContract;
import java.util.UUID;
import java.util.function.Supplier;

class MapStoreTest extends StoreContract {
  @Override
  protected Supplier<Store> freshStore() {
    String location = "map:" + UUID.randomUUID();
    return () -> new MapStoreProvider().open(location, StoreOptions.defaults());
  }
}
