package dev.engram4j.spi.store;

import static java.util.stream.Collectors.joining;

import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Limits;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The settings of a store that its location does not carry. Immutable. */
public final class StoreOptions {
  private static final StoreOptions DEFAULTS =
      new StoreOptions(null, Duration.ofSeconds(10), true, Set.of());

  private final @Nullable String token;
  private final Duration timeout;
  private final boolean createSchema;
  private final Set<String> accepted;

  private StoreOptions(
      @Nullable String token, Duration timeout, boolean createSchema, Set<String> accepted) {
    this.accepted = accepted;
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
        Limits.nonBlank("store token", secret, Limits.FACT_CHARS), timeout, createSchema, accepted);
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
    return new StoreOptions(token, Limits.positive("store timeout", limit), createSchema, accepted);
  }

  /** Returns whether missing tables, files or collections may be created. */
  public boolean createSchema() {
    return createSchema;
  }

  /** Returns these options with or without permission to create what is missing. */
  public StoreOptions createSchema(boolean create) {
    return new StoreOptions(token, timeout, create, accepted);
  }

  /**
   * Returns these options with the names of more {@linkplain UnsafeSetting unsafe settings} to put
   * up with.
   */
  public StoreOptions accept(Collection<String> settings) {
    Set<String> all = new HashSet<>(accepted);
    settings.forEach(name -> all.add(name.strip()));
    return new StoreOptions(token, timeout, createSchema, Set.copyOf(all));
  }

  /**
   * Refuses a store with unsafe settings that the application has not accepted.
   *
   * @param location the store's location, without its secrets
   * @throws EngramException that names each such setting, its remedy and the way to accept it
   */
  public void refuseUnlessAccepted(String location, List<UnsafeSetting> found) {
    List<UnsafeSetting> refused =
        found.stream().filter(one -> !accepted.contains(one.name())).toList();
    if (!refused.isEmpty()) {
      throw EngramException.permanent(
          "The store at %s could lose or expose memory.%s\nTo use it as it is, add the parameter accept=%s to its location, or name the same in EngramBuilder.acceptUnsafe or Spring's engram4j.accept-unsafe."
              .formatted(
                  location,
                  refused.stream()
                      .map(one -> "\n- " + one.name() + ": " + one.harm() + " " + one.remedy())
                      .collect(joining()),
                  refused.stream().map(UnsafeSetting::name).distinct().collect(joining(","))),
          null);
    }
  }

  /** Leaves the token out. */
  @Override
  public String toString() {
    return "StoreOptions[timeout=" + timeout + ", createSchema=" + createSchema + "]";
  }
}
