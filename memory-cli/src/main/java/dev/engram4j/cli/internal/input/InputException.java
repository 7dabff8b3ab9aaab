package dev.engram4j.cli.internal.input;

/**
 * An input cannot be read any further. A fault in one record, after which reading can go on, is an
 * {@link IllegalArgumentException} instead.
 */
public final class InputException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public InputException(String message) {
    super(message);
  }

  public InputException(long line, String cause) {
    super("line " + line + ": " + cause);
  }

  /** Returns a failure's message behind the name of its input. */
  public static String describe(String input, Exception failure) {
    String cause = String.valueOf(failure.getMessage());
    return input + (cause.startsWith("line ") ? ", " : ": ") + cause;
  }
}
