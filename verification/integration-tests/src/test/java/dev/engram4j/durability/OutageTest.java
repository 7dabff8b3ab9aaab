package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Turns.SHORT_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.journal.Manifest;
import dev.engram4j.internal.store.ChromaProxy;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutageTest {

  private final Events events = new Events();
  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final Store store = Stores.inMemory();
  private volatile Consumer<Object> beforeCallOnJournal = journal -> {};

  private Engram memory;
  private Chat chat;

  private void open(Duration deadline) {
    memory =
        Fixtures.engine(
            Intercepted.store(
                store,
                (method, arguments, call) -> {
                  beforeCallOnJournal.accept(arguments == null ? "" : arguments[0]);
                  return call.get();
                }),
            settings -> settings.turnDeadline(deadline).listener(events).clock(clock));
    chat = memory.chat();
  }

  @AfterEach
  void close() {
    released.complete(null);
    if (memory != null) {
      memory.close();
    }
  }

  private Optional<String> prompt(MemoryScope owner) {
    return Fixtures.prompt(memory, owner, Query.of("kayak"));
  }

  private void storeFails() {
    beforeCallOnJournal =
        journal -> {
          throw Fixtures.fault();
        };
  }

  @Test
  void theTurnsOfAnOutageAreStoredAfterwardsOnceInOrderAndWithTheirOwnTimes() {
    open(Patiently.LIMIT);
    memory.record(ANN, "The kayak is green", "Noted");
    storeFails();

    for (int i = 0; i < 6; i++) {
      clock.advance(Duration.ofSeconds(10));
      assertThat(prompt(ANN).orElseThrow()).contains("green");
      assertThat(complete(chat, ANN.conversation("c"), "t" + i, "q" + i, "a" + i, 20)).isEmpty();
    }

    assertThatThrownBy(() -> memory.recall(ANN, "kayak")).isInstanceOf(EngramException.class);
    await().untilAsserted(() -> assertThat(events.degraded).hasSize(6));
    await().untilAsserted(() -> assertThat(events.queued).hasSize(6));
    clock.advance(Duration.ofHours(1));
    beforeCallOnJournal = journal -> {};
    await().until(() -> memory.episodes(ANN).count() == 14);
    List<String> said =
        IntStream.range(0, 6).boxed().flatMap(i -> Stream.of("q" + i, "a" + i)).toList();
    assertThat(Recorded.texts(memory, ANN.conversation("c"))).isEqualTo(said);
    assertThat(Fixtures.window(memory, ANN.conversation("c"))).isEqualTo(said);
    assertThat(memory.episodes(ANN).byId("t0.q").orElseThrow().time())
        .isEqualTo("2025-01-01T00:00:10Z");
    await().until(() -> prompt(ANN).orElse("").contains("green"));
    assertThat(events.lost).isEmpty();
  }

  @Test
  void queuedTurnsAreNotStoredForAnOwnerOrConversationThatAnotherInstanceErasedMeanwhile() {
    open(Patiently.LIMIT);
    memory.record(ANN, "The kayak is green", "Noted");
    storeFails();
    complete(chat, ANN.conversation("c"), "t1", "Erased", "a", 10);
    complete(chat, BOB.conversation("c"), "t2", "Erased", "a", 10);
    complete(chat, BOB.conversation("d"), "t3", "Kept", "a", 10);
    clock.advance(Duration.ofSeconds(1));
    try (Engram other =
        Fixtures.engine(
            Intercepted.store(store, (method, arguments, call) -> call.get()),
            settings -> settings.clock(clock))) {
      other.eraseOwner(ANN);
      other.eraseConversation(BOB.conversation("c"));
    }
    clock.advance(Duration.ofSeconds(1));
    complete(chat, ANN.conversation("c"), "t4", "Said afterwards", "a", 10);

    beforeCallOnJournal = journal -> {};

    await().until(() -> memory.episodes(ANN).count() > 0 && memory.episodes(BOB).count() > 0);
    assertThat(Recorded.texts(memory, ANN)).containsExactly("Said afterwards", "a");
    assertThat(Recorded.texts(memory, BOB)).containsExactly("Kept", "a");
  }

  @Test
  void aTurnIsLostOnlyToOverflowWhichSparesOtherOwnersOrToClosing() {
    open(Patiently.LIMIT);
    storeFails();
    complete(chat, BOB.conversation("c"), "t", "q", "a", 10);
    await()
        .until(
            () ->
                prompt(BOB).isPresent()
                    && events.skipped.stream().anyMatch(e -> e.getMessage().contains("is down")));
    String page = "x".repeat(900_000);
    for (int i = 0; i < 20; i++) {
      complete(chat, ANN.conversation("c"), "t" + i, page, "a", 10);
    }
    complete(chat, BOB.conversation("c"), "u", "q", "a", 10);
    await().untilAsserted(() -> assertThat(events.lost).hasSize(3));
    assertThat(events.lost).allMatch(cause -> cause.getMessage().contains("full"));

    memory.close();

    await().untilAsserted(() -> assertThat(events.lost).hasSize(22));
  }

  @Test
  void aQueryFilterThatThrowsCostsNoOtherOwnerItsWindowThoughAProbeOfTheStoreWouldHang() {
    open(Patiently.LIMIT);
    complete(chat, ANN.conversation("c"), "t", "The kayak is red", "a", 10);
    complete(chat, BOB.conversation("c"), "t", "q", "a", 10);
    beforeCallOnJournal =
        journal -> {
          if (journal.equals(Manifest.JOURNAL)) {
            released.join();
          }
        };
    Query throwing =
        Query.of("kayak")
            .where(
                episode -> {
                  throw new AssertionError("Injected");
                });

    for (int i = 0; i < 3; i++) {
      Turns.Begun anns = Turns.begin(chat, ANN.conversation("new"), throwing);
      assertThat(anns.recollection()).isEmpty();
      assertThat(chat.readWindow(BOB.conversation("c"))).hasSize(2);
      assertThat(chat.readWindow(BOB.conversation("c"))).hasSize(2);
    }
  }

  @Test
  void whileTheStoreHangsTurnsDoNotEachWaitForItAndEveryTurnIsStored() {
    open(SHORT_DEADLINE);
    AtomicInteger waiting = new AtomicInteger();
    beforeCallOnJournal =
        journal -> {
          if (journal.equals(Names.journal(BOB))) {
            waiting.incrementAndGet();
          }
          released.join();
        };
    await()
        .until(
            () ->
                prompt(ANN).isEmpty()
                    && events.skipped.stream().anyMatch(e -> e.getMessage().contains("is down")));

    for (int i = 0; i < 100; i++) {
      assertThat(prompt(BOB)).isEmpty();
      assertThat(complete(chat, ANN.conversation("c"), "t" + i, "q", "a", 10)).isEmpty();
    }
    assertThat(waiting).hasValue(0);

    released.complete(null);
    await().until(() -> memory.episodes(ANN).count() == 200);
    await().until(() -> prompt(BOB).isPresent());
  }

  @Test
  void anOwnerWhoseJournalHangsHoldsUpNeitherTheTurnsNorTheIndexingOfAnother() {
    open(SHORT_DEADLINE);
    Thread test = Thread.currentThread();
    beforeCallOnJournal =
        journal -> {
          if (journal.equals(Names.journal(ANN)) && !Thread.currentThread().equals(test)) {
            released.join();
          }
        };
    memory.record(ANN, "The kayak is red", "Noted");
    await().until(() -> prompt(ANN).orElse("").contains("red"));

    memory.record(BOB, "The kayak is green", "Noted");

    await().until(() -> prompt(BOB).orElse("").contains("green"));
    await().until(() -> !store.blobKeys(Names.journal(BOB)).isEmpty());
  }

  @Test
  void theLargestWriteIsAcceptedAndALargerOneIsRefusedWhole() {
    open(Patiently.LIMIT);
    EpisodeDraft longest = EpisodeDraft.assistant("x".repeat(Limits.TEXT_CHARS));

    assertThatThrownBy(() -> memory.record(ANN, longest, longest, longest, longest, longest))
        .hasMessageContaining("the limit is 4,000,000");
    memory.record(ANN, longest, longest, longest, longest);

    assertThat(memory.episodes(ANN).count()).isEqualTo(4);
  }

  @Test
  void aChromaThatFailsNeverPassesForAnEmptyMemory(@TempDir Path folder) throws Exception {
    try (ChromaProxy proxy = new ChromaProxy(TestStore.CHROMA.freshLocation(folder));
        Engram remote =
            Engram.builder()
                .store(proxy.location())
                .storeTimeout(Patiently.LIMIT)
                .keywordOnly()
                .build()) {
      remote.record(ANN, "The kayak is green", "Noted");

      proxy.behave(call -> new ChromaProxy.Answer(500, "{}"));
      assertThatThrownBy(() -> remote.recall(ANN, "kayak")).hasMessageContaining("HTTP 500");

      proxy.behave(ChromaProxy.Call::forward);
      assertThat(remote.recall(ANN, "kayak").asPrompt()).contains("green");
    }
  }
}
