package dev.engram4j.internal.store;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The settings of a store that its location does not carry. */
public record StoreOptions(@Nullable String token, Duration timeout, boolean createSchema) {
  public static final StoreOptions DEFAULT = new StoreOptions(null, Duration.ofSeconds(10), true);

  @Override
  public String toString() {
    return "StoreOptions[timeout=" + timeout + ", createSchema=" + createSchema + "]";
  }
}
