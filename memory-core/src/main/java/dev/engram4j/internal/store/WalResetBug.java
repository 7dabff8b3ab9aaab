package dev.engram4j.internal.store;

import java.util.Arrays;
import java.util.Optional;

/**
 * A race in SQLite that can corrupt a file when one connection checkpoints as another writes. We
 * depend on a release that mends it, but an application's dependency management may choose an older
 * one. See <a href="https://sqlite.org/wal.html#walresetbug">SQLite's account</a>.
 */
final class WalResetBug {
  private WalResetBug() {}

  /** Returns a warning if this version of SQLite, such as {@code 3.49.1}, has the bug. */
  static Optional<String> warningFor(String version) {
    int[] release = Arrays.stream(version.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    boolean mended =
        Arrays.compare(release, new int[] {3, 51, 3}) >= 0
            || isBackport(release, 50, 7)
            || isBackport(release, 44, 6);
    return mended
        ? Optional.empty()
        : Optional.of(
            "SQLite "
                + version
                + " has the WAL-reset bug, which can corrupt a file that several processes or"
                + " Engram instances write to. Use org.xerial:sqlite-jdbc 3.51.3.0 or later. Under"
                + " Spring Boot, set the build property sqlite-jdbc.version to that.");
  }

  private static boolean isBackport(int[] release, int minor, int firstPatch) {
    return release[1] == minor && release[2] >= firstPatch;
  }
}
