package dev.engram4j;

import org.jspecify.annotations.Nullable;

/**
 * A store, an embedder or a key failed. The message names the cause and, where there is one, the
 * remedy. Bad arguments raise {@link IllegalArgumentException} instead.
 */
public final class EngramException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean retryable;

  private EngramException(String message, @Nullable Throwable cause, boolean retryable) {
    super(message, cause);
    this.retryable = retryable;
  }

  /** Returns a failure that may pass by itself, such as a timeout. */
  public static EngramException retryable(String message, @Nullable Throwable cause) {
    return new EngramException(message, cause, true);
  }

  /** Returns a failure that will recur until someone acts, such as a wrong key. */
  public static EngramException permanent(String message, @Nullable Throwable cause) {
    return new EngramException(message, cause, false);
  }

  /**
   * Returns whether the same call may succeed later. A write that failed this way may have landed,
   * so repeat it with the same idempotency key.
   */
  public boolean isRetryable() {
    return retryable;
  }
}
