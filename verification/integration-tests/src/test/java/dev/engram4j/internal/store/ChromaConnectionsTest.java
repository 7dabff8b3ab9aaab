package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.CoreStoreContract.bytes;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Patiently.retry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Relay;
import dev.engram4j.testing.Relay.Fate;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real Chroma behind a network that loses the connections that are open. */
class ChromaConnectionsTest {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final int CONNECTIONS = 10;

  private ChromaProxy proxy;
  private Relay network;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    proxy = new ChromaProxy(TestStore.CHROMA.freshLocation(folder));
    network = new Relay(proxy.location());
  }

  @AfterEach
  void stop() throws IOException {
    if (proxy != null) {
      network.close();
      proxy.close();
    }
  }

  @Test
  void whenOpenConnectionsGoSilentOnlyTheFirstCallPaysATimeout() throws Exception {
    Store store = warmStore();
    network.breakOpenConnections(Fate.DROPPED);

    assertThatThrownBy(() -> store.read("a", 1, 9)).hasMessageContaining("within 3000 ms");

    assertThat(Races.run(CONNECTIONS, i -> store.read("a", 1, 9).size())).containsOnly(1);
  }

  @Test
  void whenOpenConnectionsAreResetNoCallFails() throws Exception {
    Store store = warmStore();
    network.breakOpenConnections(Fate.RESET);

    assertThat(store.append("a", 2, bytes("y"))).isTrue();
  }

  @Test
  void chatsHaveMemoryAgainWithoutTryingEverySilentConnection() throws Exception {
    MemoryScope ann = MemoryScope.user("ann");
    try (Engram memory =
        Engram.builder().store(network.location()).storeTimeout(TIMEOUT).keywordOnly().build()) {
      memory.record(ann, "The kayak is green", "Noted");
      Chat chat = memory.chat();
      openConnections(i -> memory.recall(MemoryScope.user("user" + i), "kayak"));
      network.breakOpenConnections(Fate.DROPPED);

      await()
          .until(
              () ->
                  Turns.begin(chat, ann, Query.of("kayak"))
                      .recollection()
                      .map(Recollection::asPrompt)
                      .orElse("")
                      .contains("green"));

      // The first chat's, the circuit breaker's, and perhaps one for background work.
      assertThat(network.connectionsThatDroppedBytes()).isBetween(1, 4);
    }
  }

  private Store warmStore() throws Exception {
    Store store =
        retry(() -> Stores.open(network.location(), StoreOptions.defaults().timeout(TIMEOUT)));
    retry(() -> store.append("a", 1, bytes("x")));
    openConnections(i -> store.read("a", 1, 9));
    return store;
  }

  /** Holds each read until all have arrived, so that each needs a connection of its own. */
  private void openConnections(IntFunction<?> read) throws Exception {
    CountDownLatch arrived = new CountDownLatch(CONNECTIONS);
    proxy.behave(
        call -> {
          arrived.countDown();
          arrived.await();
          return call.forward();
        });
    Races.run(CONNECTIONS, read);
    assertThat(network.openConnections()).isGreaterThanOrEqualTo(CONNECTIONS);
  }
}
