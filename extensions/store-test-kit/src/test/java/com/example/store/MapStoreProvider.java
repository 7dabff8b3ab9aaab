package com.example.store;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.spi.store.StoreProvider;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

public final class MapStoreProvider implements StoreProvider {
  private static final Map<String, Store> STORES = new ConcurrentHashMap<>();

  @Override
  public Set<String> schemes() {
    return Set.of("map");
  }

  @Override
  public Store open(String location, StoreOptions options) {
    return STORES.computeIfAbsent(location, absent -> new MapStore());
  }
}
