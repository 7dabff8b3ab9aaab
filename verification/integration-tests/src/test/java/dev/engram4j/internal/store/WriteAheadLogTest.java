package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.CoreStoreContract.PATIENT;
import static dev.engram4j.internal.store.CoreStoreContract.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.WordEmbedder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WriteAheadLogTest {
  private static final MemoryScope BOB = MemoryScope.user("bob");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void erasuresThatWaitForAReaderHoldUpNoWriteAndNoRecall(boolean otherInstance) throws Exception {
    Semaphore waiting = new Semaphore(0);
    Store watched =
        Intercepted.store(
            open(),
            (method, arguments, call) -> {
              if (method.equals("scrub")) {
                waiting.release();
              }
              return call.get();
            });
    List<MemoryScope> erased = Stream.of("ann", "cy", "di").map(MemoryScope::user).toList();
    try (Engram erasing = engine(watched);
        Engram other = engine(open());
        Connection reader = DriverManager.getConnection("jdbc:sqlite:" + watched.location());
        Statement statement = reader.createStatement()) {
      erased.forEach(owner -> erasing.record(owner, "The secret is marzipan", "Noted"));
      statement.execute("BEGIN");
      statement.execute("SELECT count(*) FROM engram4j_commits");
      List<CompletableFuture<?>> erasures = new ArrayList<>();
      for (MemoryScope owner : erased) {
        erasures.add(
            CompletableFuture.runAsync(
                () -> erasing.eraseOwner(owner), task -> new Thread(task).start()));
      }
      assertThat(waiting.tryAcquire(erased.size(), 1, TimeUnit.MINUTES)).isTrue();

      Engram chatting = otherInstance ? other : erasing;
      for (int i = 0; i < 50; i++) {
        chatting.record(BOB, "The kayak" + i + " is green", "Noted");
        assertThat(chatting.recall(BOB, "kayak" + i).asPrompt()).contains("kayak" + i);
        assertThat(chatting.recall(erased.get(0), "secret").asPrompt()).doesNotContain("marzipan");
      }
      assertThat(erasures).noneMatch(CompletableFuture::isDone);

      statement.execute("COMMIT");
      erasures.forEach(CompletableFuture::join);
      assertThat(contents()).contains("kayak49").doesNotContain("marzipan");
    }
  }

  @Test
  void aSteadyFlowOfReadersAndWritersDoesNotStarveScrubbing() throws Exception {
    AtomicBoolean scrubbed = new AtomicBoolean();
    try (Store store = open();
        Store other = open()) {
      Races.run(
          5,
          i -> {
            if (i == 0) {
              try {
                for (int round = 1; round <= 20; round++) {
                  assertThat(store.append("erased", round, bytes("x"))).isTrue();
                  store.scrub();
                }
              } finally {
                scrubbed.set(true);
              }
            }
            Store instance = i % 2 == 0 ? store : other;
            for (int slot = 1; !scrubbed.get(); slot++) {
              instance.append("j" + i, slot, bytes("x".repeat(2_000)));
              assertThat(instance.read("j" + i, 1, 1_000)).hasSize(Math.min(slot, 1_000));
            }
            return i;
          });
    }
  }

  private Store open() {
    return Stores.open(folder.resolve("memory.db").toString(), PATIENT);
  }

  private static Engram engine(Store store) {
    return Engines.open(Engram.builder().embedder(new WordEmbedder()), store);
  }

  private String contents() throws IOException {
    return Files.readString(folder.resolve("memory.db"), ISO_8859_1)
        + Files.readString(folder.resolve("memory.db-wal"), ISO_8859_1);
  }
}
