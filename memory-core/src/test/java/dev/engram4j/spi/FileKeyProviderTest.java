package dev.engram4j.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EngramException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import javax.crypto.SecretKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileKeyProviderTest {
  @TempDir Path folder;

  @Test
  void aKeyOutlivesItsProviderAndDiffersFromOthers() {
    SecretKey key = FileKeyProvider.in(folder).getOrCreate("a");

    KeyProvider later = FileKeyProvider.in(folder);
    assertThat(key.getEncoded()).hasSize(32);
    assertThat(later.find("a")).contains(key);
    assertThat(later.getOrCreate("a")).isEqualTo(key);
    assertThat(later.find("b")).isEmpty();
    assertThat(later.getOrCreate("b")).isNotEqualTo(key);
  }

  @Test
  void aDestroyedKeyIsGoneForEveryProviderAndLeavesNoFile() {
    KeyProvider keys = FileKeyProvider.in(folder);
    keys.getOrCreate("a");

    FileKeyProvider.in(folder).destroy("a");
    keys.destroy("a");

    assertThat(keys.find("a")).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void providersThatRaceToCreateAKeyAgree() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(6);
    CyclicBarrier start = new CyclicBarrier(6);
    try {
      for (int round = 0; round < 10; round++) {
        String id = "key-" + round;
        Callable<SecretKey> racer =
            () -> {
              KeyProvider keys = FileKeyProvider.in(folder);
              start.await();
              return keys.getOrCreate(id);
            };
        for (Future<SecretKey> key : threads.invokeAll(Collections.nCopies(6, racer))) {
          assertThat(FileKeyProvider.in(folder).find(id)).contains(key.get());
        }
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(folder.toFile().list()).hasSize(10);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void onlyTheirOwnerCanReadTheKeys() throws IOException {
    Path keys = folder.resolve("keys");
    FileKeyProvider.in(keys).getOrCreate("a");

    assertThat(Files.getPosixFilePermissions(keys))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    assertThat(Files.getPosixFilePermissions(keys.resolve("a.key")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aDamagedKeyIsReportedAndNotReplaced() throws IOException {
    Files.writeString(folder.resolve("a.key"), "short");

    assertThatThrownBy(() -> FileKeyProvider.in(folder).getOrCreate("a"))
        .isInstanceOf(EngramException.class)
        .hasMessageContainingAll("a.key", "damaged");
    assertThat(folder.resolve("a.key")).hasContent("short");
  }

  @Test
  void aFolderThatVanishedDoesNotPassForDestroyedKeys() throws IOException {
    KeyProvider keys = FileKeyProvider.in(folder.resolve("keys"));
    Files.delete(folder.resolve("keys"));

    assertThatThrownBy(() -> keys.find("a")).isInstanceOf(EngramException.class);
    assertThatThrownBy(() -> keys.destroy("a")).isInstanceOf(EngramException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "../a", "A", "a.key"})
  void anIdThatIsNoPlainNameIsRefused(String id) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> FileKeyProvider.in(folder).getOrCreate(id));
  }
}
