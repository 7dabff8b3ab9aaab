package dev.engram4j.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.abort;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Skips the tests that need a server or a program which this machine lacks, and says so. */
public final class Prerequisites {
  /** The build sends {@code System.err} to a file. */
  private static final PrintStream CONSOLE =
      new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8);

  private static final Set<String> reported = ConcurrentHashMap.newKeySet();

  private Prerequisites() {}

  /**
   * Skips the calling test unless what it needs is there. If {@code ENGRAM4J_REQUIRE_SERVERS} is
   * true, the test fails instead.
   *
   * @param need completes the sentence "This test needs ..."
   */
  public static void require(boolean isThere, String need) {
    if (isThere) {
      return;
    }
    if (Boolean.parseBoolean(System.getenv("ENGRAM4J_REQUIRE_SERVERS"))) {
      throw new AssertionError("This test needs " + need);
    }
    if (reported.add(need)) {
      CONSOLE.println("Skipping the tests that need " + need);
    }
    abort("This test needs " + need);
  }
}
