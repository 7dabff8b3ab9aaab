package dev.engram4j.redis;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.spi.store.StoreProvider;
import java.util.Set;

/**
 * Opens {@code redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?prefix=NAME]}, or the same over
 * TLS as {@code rediss://}. The library finds this class by itself.
 */
public final class RedisStoreProvider implements StoreProvider {
  /** Creates the provider, without connecting. */
  public RedisStoreProvider() {}

  @Override
  public Set<String> schemes() {
    return Set.of("redis", "rediss");
  }

  @Override
  public Store open(String location, StoreOptions options) {
    return RedisStore.open(RedisLocation.parse(location, options.token()), options);
  }
}
