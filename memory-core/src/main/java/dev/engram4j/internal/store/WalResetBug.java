package dev.engram4j.internal.store;

import java.util.Arrays;

/**
 * A race in SQLite that can corrupt a file when one connection checkpoints as another writes. We
 * depend on a release that mends it, but an application's dependency management may choose an older
 * one, and a {@link WriterLock} then prevents it. See <a
 * href="https://sqlite.org/wal.html#walresetbug">SQLite's account</a>.
 */
final class WalResetBug {
  private WalResetBug() {}

  /** Returns whether a version of SQLite, such as {@code 3.49.1}, has the bug. */
  static boolean isIn(String version) {
    int[] release = Arrays.stream(version.split("\\.", -1)).mapToInt(Integer::parseInt).toArray();
    return Arrays.compare(release, new int[] {3, 51, 3}) < 0
        && !isBackport(release, 50, 7)
        && !isBackport(release, 44, 6);
  }

  private static boolean isBackport(int[] release, int minor, int firstPatch) {
    return release[1] == minor && release[2] >= firstPatch;
  }
}
