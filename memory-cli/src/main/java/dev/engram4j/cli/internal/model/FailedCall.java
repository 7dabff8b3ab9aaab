package dev.engram4j.cli.internal.model;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request that brought no reply. The message names the cause, and holds no key or text. */
final class FailedCall extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean mayPass;
  private final @Nullable Duration pause;

  private FailedCall(String message, boolean mayPass, @Nullable Duration pause) {
    super(message);
    this.mayPass = mayPass;
    this.pause = pause;
  }

  /** Returns a failure that lasts until somebody acts. */
  static FailedCall lasting(String message) {
    return new FailedCall(message, false, null);
  }

  /** Returns a failure that another attempt may escape, after the pause if that is known. */
  static FailedCall passing(String message, @Nullable Duration pause) {
    return new FailedCall(message, true, pause);
  }

  boolean mayPass() {
    return mayPass;
  }

  Optional<Duration> pause() {
    return Optional.ofNullable(pause);
  }
}
