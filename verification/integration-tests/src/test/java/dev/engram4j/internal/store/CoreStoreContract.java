package dev.engram4j.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testkit.StoreContract;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** The test kit's contract, with what the further tests of core's own stores share. */
public abstract class CoreStoreContract extends StoreContract {
  public static final StoreOptions PATIENT = TestStore.PATIENT;

  public @TempDir Path folder;
  public Store store;

  @BeforeEach
  void nameTheStore() {
    store = store();
  }

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  public static byte[] noise(int seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
