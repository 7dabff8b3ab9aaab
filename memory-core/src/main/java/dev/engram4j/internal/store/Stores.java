package dev.engram4j.internal.store;

import javax.sql.DataSource;

/** Opens the store that a location names; not built yet. */
public final class Stores {
  private Stores() {}

  public static Store open(String location, StoreOptions options) {
    throw new UnsupportedOperationException("not built yet");
  }

  public static Store open(DataSource dataSource, StoreOptions options) {
    throw new UnsupportedOperationException("not built yet");
  }

  public static Store inMemory() {
    throw new UnsupportedOperationException("not built yet");
  }
}
