package dev.engram4j.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

/** Captures {@code System.err}, to which SLF4J's simple logger writes. */
public final class StandardError {
  private StandardError() {}

  /** Returns what any thread printed while the action ran. */
  public static String during(Runnable action) {
    PrintStream original = System.err;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setErr(new PrintStream(printed, true, UTF_8));
    try {
      action.run();
    } finally {
      System.setErr(original);
    }
    return printed.toString(UTF_8);
  }
}
