package dev.engram4j.durability;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.FileKeyProvider;
import dev.engram4j.spi.KeyProvider;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Turns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.crypto.SecretKey;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Owners that share a transaction on SQLite. */
class BulkErasureTest {
  private static final int OWNERS = 40;

  @TempDir Path folder;

  private EngramBuilder builder() {
    return Engram.builder().store(folder.resolve("memory.db").toString()).keywordOnly();
  }

  private static void fill(Engram memory) {
    for (int i = 0; i < OWNERS; i++) {
      memory.record(MemoryScope.user("u" + i).tenant("acme"), EpisodeDraft.user("Marzipan " + i));
    }
  }

  @Test
  void theFilesHoldNothingOfAGroupOnceThePurgeReturns() throws IOException {
    try (Engram memory = builder().build()) {
      fill(memory);

      assertThat(memory.admin().purge(Instant.now().plusSeconds(1)).episodes()).isEqualTo(OWNERS);

      for (String file : List.of("memory.db", "memory.db-wal")) {
        assertThat(Files.readString(folder.resolve(file), ISO_8859_1)).doesNotContain("Marzipan");
      }
    }
  }

  @Test
  void aPurgeOfOneTenantReachesTheWindowsThatAnotherOwnerKeepsForIt() {
    MemoryScope kept = MemoryScope.visitor("c").conversation("c");
    MemoryScope other = MemoryScope.visitor("d").conversation("d");
    try (Engram memory = builder().build()) {
      for (MemoryScope window : List.of(kept, other)) {
        memory
            .chat()
            .windows()
            .append(window, List.of(WindowMessage.of(WindowMessage.Type.USER, "Marzipan")), 10);
      }
      ChatTurn turn =
          Turns.linked(
              memory.chat(), MemoryScope.user("ann").tenant("acme").conversation("c"), "t", kept);
      turn.userSaid("Marzipan", null);
      turn.save("", List.of(), List.of());

      memory.admin().tenant("acme").purge(Instant.now().minusSeconds(60));
      assertThat(Fixtures.window(memory, kept)).containsExactly("Marzipan");
      memory.admin().tenant("acme").purge(Instant.now().plusSeconds(1));

      assertThat(Fixtures.window(memory, kept)).isEmpty();
      assertThat(Fixtures.window(memory, other)).containsExactly("Marzipan");
    }
  }

  @Test
  void aGroupWhoseSweepFailsIsFinishedOneByOneAndCountedOnce() {
    var keys = new FailingKeys(FileKeyProvider.in(folder.resolve("keys")), 20, 20);
    try (Engram memory = builder().encryption(keys).build()) {
      fill(memory);

      assertThat(memory.eraseTenant("acme").episodes()).isEqualTo(OWNERS);

      assertThat(keys.calls()).hasValueGreaterThan(OWNERS);
      assertThat(folder.resolve("keys").toFile().list()).containsExactly("store.key");
    }
  }

  @Test
  void aPurgeThatIsCutShortBetweenMarkersAndSweepCanBeResumed() {
    KeyProvider files = FileKeyProvider.in(folder.resolve("keys"));
    Instant before = Instant.now().plusSeconds(600);
    try (Engram memory =
        builder().encryption(new FailingKeys(files, 20, Integer.MAX_VALUE)).build()) {
      fill(memory);
      assertThatThrownBy(() -> memory.admin().purge(before)).isInstanceOf(EngramException.class);
    }

    try (Engram memory = builder().encryption(files).build()) {
      memory.admin().purge(before);

      assertThat(memory.admin().owners(1).items()).isEmpty();
      assertThat(folder.resolve("keys").toFile().list()).containsExactly("store.key");
    }
  }

  /** Fails the calls of {@code destroy} from the first to the last given. */
  private record FailingKeys(KeyProvider keys, int first, int last, AtomicInteger calls)
      implements KeyProvider {
    FailingKeys(KeyProvider keys, int first, int last) {
      this(keys, first, last, new AtomicInteger());
    }

    @Override
    public SecretKey getOrCreate(String id) {
      return keys.getOrCreate(id);
    }

    @Override
    public Optional<SecretKey> find(String id) {
      return keys.find(id);
    }

    @Override
    public void destroy(String id) {
      int call = calls.incrementAndGet();
      if (call >= first && call <= last) {
        throw EngramException.retryable("The key service is down.", null);
      }
      keys.destroy(id);
    }
  }
}
