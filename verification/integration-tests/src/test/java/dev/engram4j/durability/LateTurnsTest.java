package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.Query;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Internals;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What becomes of a recall once its turn has gone on without it. */
class LateTurnsTest {
  @Test
  void aRecallThatNobodyWaitsForRanksNothing() {
    AtomicReference<CompletableFuture<Void>> gate =
        new AtomicReference<>(CompletableFuture.completedFuture(null));
    Store slow =
        Intercepted.store(
            Stores.inMemory(),
            (method, arguments, call) -> {
              gate.get().join();
              return call.get();
            });
    List<String> ranked = new CopyOnWriteArrayList<>();
    try (Engram memory =
        Fixtures.engine(slow, settings -> settings.turnDeadline(Duration.ofMillis(50)))) {
      memory.record(ANN, "The kayak is green", "Noted");
      memory.flush();
      Internals.cacheOf(memory).evict(ANN);
      Query kayak = Query.of("What colour is the kayak?");
      gate.set(new CompletableFuture<>());

      assertThat(Fixtures.prompt(memory, ANN, kayak.where(episode -> ranked.add("late"))))
          .isEmpty();
      gate.get().complete(null);
      memory.recall(ANN, kayak.where(episode -> ranked.add("awaited")));
    }

    assertThat(ranked).containsOnly("awaited");
  }
}
