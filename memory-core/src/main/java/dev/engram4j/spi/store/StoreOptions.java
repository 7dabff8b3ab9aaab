package dev.engram4j.spi.store;

import dev.engram4j.internal.support.Limits;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The settings of a store that its location does not carry. Immutable. */
public final class StoreOptions {
  private static final StoreOptions DEFAULTS = new StoreOptions(null, Duration.ofSeconds(10), true);

  private final @Nullable String token;
  private final Duration timeout;
  private final boolean createSchema;

  private StoreOptions(@Nullable String token, Duration timeout, boolean createSchema) {
    this.token = token;
    this.timeout = timeout;
    this.createSchema = createSchema;
  }

  /** Returns no token, a timeout of ten seconds, and permission to create what is missing. */
  public static StoreOptions defaults() {
    return DEFAULTS;
  }

  /** Returns the secret that the server asks for, if it was given apart from the location. */
  public Optional<String> token() {
    return Optional.ofNullable(token);
  }

  /**
   * Returns these options with a token.
   *
   * @throws IllegalArgumentException if it is blank or longer than 10,000 characters
   */
  public StoreOptions token(String secret) {
    return new StoreOptions(
        Limits.nonBlank("store token", secret, Limits.FACT_CHARS), timeout, createSchema);
  }

  /** Returns how long one request to the server may take, with its waits and retries. */
  public Duration timeout() {
    return timeout;
  }

  /**
   * Returns these options with a timeout.
   *
   * @throws IllegalArgumentException if it is not positive
   */
  public StoreOptions timeout(Duration limit) {
    return new StoreOptions(token, Limits.positive("store timeout", limit), createSchema);
  }

  /** Returns whether missing tables, files or collections may be created. */
  public boolean createSchema() {
    return createSchema;
  }

  /** Returns these options with or without permission to create what is missing. */
  public StoreOptions createSchema(boolean create) {
    return new StoreOptions(token, timeout, create);
  }

  /** Leaves the token out. */
  @Override
  public String toString() {
    return "StoreOptions[timeout=" + timeout + ", createSchema=" + createSchema + "]";
  }
}
