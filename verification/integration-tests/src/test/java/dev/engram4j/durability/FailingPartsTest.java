package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.prompt;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Recorded.texts;
import static dev.engram4j.testing.Turns.SHORT_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.MemoryListener;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.WordEmbedder;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An embedder, an extractor, a listener or a shared space that throws or hangs. */
@Timeout(120)
class FailingPartsTest {
  private static final Query KAYAK = Query.of("What colour is the kayak?");

  private final Events events = new Events();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicInteger failedCalls = new AtomicInteger();
  private volatile Failure failure;

  enum Failure {
    EXCEPTION,
    ERROR,
    HANG,
    HANG_DEAF_TO_INTERRUPTS
  }

  private final WordEmbedder embedder =
      new WordEmbedder() {
        @Override
        public List<Embedding> embed(List<String> batch) {
          misbehave();
          return super.embed(batch);
        }
      };

  @AfterEach
  void release() {
    released.complete(null);
  }

  @ParameterizedTest
  @EnumSource
  void withoutTheEmbedderChatsKeepPinnedFactsAndKeywordsStopWaitingAndRecover(Failure kind) {
    try (Engram memory =
        open(
            Stores.inMemory(),
            settings -> settings.embedder(embedder).turnDeadline(SHORT_DEADLINE))) {
      memory.facts(ANN).put(FactDraft.of("allergy", "peanuts").pinned());
      memory.record(ANN, "The kayak is green", "Noted");
      memory.flush();
      failure = kind;

      await()
          .until(
              () ->
                  prompt(memory, ANN, KAYAK).isPresent()
                      && events.degraded.stream()
                          .anyMatch(e -> e.getMessage().contains("is down")));
      int calls = failedCalls.get();
      for (int i = 0; i < 50; i++) {
        Optional<String> block =
            await().until(() -> prompt(memory, ANN, KAYAK), Optional::isPresent);
        assertThat(block.orElseThrow()).contains("peanuts", "green");
      }
      assertThat(failedCalls.get() - calls).as("calls by 50 turns and the probe").isLessThan(25);
      assertThat(memory.recall(ANN, KAYAK).asPrompt()).contains("peanuts", "green");

      failure = null;
      await()
          .until(
              () ->
                  prompt(memory, ANN, KAYAK).isPresent() && embedder.texts.contains(KAYAK.text()));
      if (kind != Failure.HANG_DEAF_TO_INTERRUPTS) {
        await().until(() -> inside.get() == 0);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void backgroundWorkOutlivesItsEmbedderAndExtractorAndNoTurnIsLost(Failure kind) {
    FactExtractor extractor =
        (episodes, known) -> {
          misbehave();
          return List.of(
              FactProposal.of(
                  FactProposal.Action.PUT,
                  FactDraft.of("boat", "kayak").episodeIds(List.of("t.q"))));
        };
    try (Engram memory =
        open(
            Stores.inMemory(),
            settings ->
                Engines.limitCalls(
                    settings.embedder(embedder).extractor(extractor), Duration.ofSeconds(1)))) {
      failure = kind;
      complete(memory.chat(), ANN.conversation("c"), "t", "The kayak is green", "Noted", 10);
      await().until(() -> events.background.size() >= 2);

      failure = null;
      // On a slow machine a call that no longer hangs may still pass its limit.
      await().ignoreException(EngramException.class).untilAsserted(memory::flush);

      assertThat(texts(memory, ANN)).hasSize(2);
      assertThat(memory.facts(ANN).get("boat")).isPresent();
      assertThat(embedder.texts).contains("The kayak is green");
      assertThat(events.lost).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void aListenerFailsNoChatLosesNoTurnAndHoldsFewThreads(Failure kind) {
    MemoryListener listener =
        (MemoryListener)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {MemoryListener.class},
                (proxy, method, arguments) -> {
                  misbehave();
                  return null;
                });
    try (Engram memory =
        Fixtures.engine(Stores.inMemory(), settings -> settings.listener(listener))) {
      failure = kind;
      for (int i = 0; i < 20; i++) {
        assertThat(
                complete(
                    memory.chat(),
                    ANN.conversation("c"),
                    "t" + i,
                    "The kayak is green",
                    "Noted",
                    10))
            .isPresent();
        assertThat(prompt(memory, ANN, Query.of("kayak")).orElseThrow()).contains("green");
      }

      assertThat(inside.get()).isLessThanOrEqualTo(8);
    }
  }

  @Test
  void aSharedSpaceThatHangsCostsItsReadersNothingOfTheirOwn() {
    MemoryScope wiki = MemoryScope.shared("wiki");
    Store store =
        Intercepted.store(
            Stores.inMemory(),
            (method, arguments, call) -> {
              if (arguments != null && arguments[0].equals(Names.journal(wiki))) {
                released.join();
              }
              return call.get();
            });
    try (Engram memory = open(store, settings -> settings.turnDeadline(SHORT_DEADLINE))) {
      memory.record(ANN, "The kayak is green", "Noted");

      await().until(() -> prompt(memory, ANN, KAYAK.alsoRead(wiki)).orElse("").contains("green"));

      await().untilAsserted(() -> assertThat(events.degraded).isNotEmpty());
      released.complete(null);
    }
  }

  @Test
  void aMemoryThatIsSetToFailTurnsDoesNotDegrade() {
    try (Engram memory =
        open(Stores.inMemory(), settings -> settings.embedder(embedder).failTurns(true))) {
      failure = Failure.EXCEPTION;

      assertThatThrownBy(() -> prompt(memory, ANN, KAYAK)).hasMessageContaining("The embedder");
    }
  }

  private Engram open(Store store, Consumer<EngramBuilder> changes) {
    return Fixtures.engine(store, changes.andThen(settings -> settings.listener(events)));
  }

  private void misbehave() {
    Failure kind = failure;
    if (kind == null) {
      return;
    }
    failedCalls.incrementAndGet();
    inside.incrementAndGet();
    try {
      switch (kind) {
        case EXCEPTION -> throw new IllegalStateException("Injected");
        case ERROR -> throw new OutOfMemoryError("Injected");
        case HANG -> released.get();
        case HANG_DEAF_TO_INTERRUPTS -> released.join();
      }
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      inside.decrementAndGet();
    }
  }
}
