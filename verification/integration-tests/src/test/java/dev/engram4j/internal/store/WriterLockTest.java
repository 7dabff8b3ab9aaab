package dev.engram4j.internal.store;

import static dev.engram4j.testing.Patiently.retry;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Patiently;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** While a process with the WAL-reset bug writes, no other writes to its file or checkpoints it. */
class WriterLockTest {
  private static final byte[] COMMIT = "a commit".getBytes(UTF_8);

  /** Holds the lock, as a write of such a process does, until its input ends. */
  public static void main(String[] arguments) throws Exception {
    WriterLock lock = new WriterLock(Path.of(arguments[0]));
    lock.require();
    lock.holding(
        CallDeadline.after(Patiently.LIMIT),
        null,
        session -> {
          System.out.println("held");
          return new java.util.Scanner(System.in, UTF_8).hasNext();
        });
  }

  @Test
  void anotherProcessThatHoldsTheLockKeepsOutWritesAndCheckpointsButNotReads(@TempDir Path folder)
      throws IOException {
    Path file = folder.toRealPath().resolve("memory.db");
    try (Store store =
        retry(
            () ->
                Stores.open(
                    file.toString(), StoreOptions.defaults().timeout(Duration.ofMillis(300))))) {
      retry(() -> store.append("a", 1, COMMIT));
      assertThat(folder.resolve("memory.db-lock")).doesNotExist();
      Process other =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-cp",
                  System.getProperty("java.class.path"),
                  WriterLockTest.class.getName(),
                  file.toString())
              .start();
      try {
        assertThat(other.inputReader(UTF_8).readLine()).isEqualTo("held");

        assertThatThrownBy(() -> store.append("a", 2, COMMIT))
            .hasMessageContaining("Another writer held");
        assertThatThrownBy(store::scrub).hasMessageContaining("Another writer held");
        assertThat(store.read("a", 1, 9)).hasSize(1);
      } finally {
        other.destroyForcibly().onExit().join();
      }

      assertThat(retry(() -> store.append("a", 2, COMMIT))).isTrue();
    }
  }
}
