package dev.engram4j.cli.internal.model;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A request that brought no reply. The message names the cause, and holds no key or text. */
public final class ModelException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Which other requests would fail in the same way. */
  public enum Kind {
    /** All, until somebody acts. */
    LASTING,
    /** Those of the next moments. */
    PASSING,
    /** Those with this prompt. */
    OF_PROMPT
  }

  private final Kind kind;
  private final @Nullable Duration pause;

  private ModelException(String message, Kind kind, @Nullable Duration pause) {
    super(message);
    this.kind = kind;
    this.pause = pause;
  }

  static ModelException lasting(String message) {
    return new ModelException(message, Kind.LASTING, null);
  }

  /** Takes the pause before another attempt, if that is known. */
  static ModelException passing(String message, @Nullable Duration pause) {
    return new ModelException(message, Kind.PASSING, pause);
  }

  static ModelException ofPrompt(String message) {
    return new ModelException(message, Kind.OF_PROMPT, null);
  }

  public Kind kind() {
    return kind;
  }

  Optional<Duration> pause() {
    return Optional.ofNullable(pause);
  }
}
