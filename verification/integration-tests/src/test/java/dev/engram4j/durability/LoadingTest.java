package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Internals;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Loads are admitted by the memory that they take, and the background loads nobody idly. */
class LoadingTest {
  private static final MemoryScope CY = MemoryScope.user("cy");
  private static final int EPISODES = 300;

  private final Store store = Stores.inMemory();
  private final CompletableFuture<Void> released = new CompletableFuture<>();

  /** The journal of each call that has asked for segments of commits. */
  private final Queue<Object> loads = new ConcurrentLinkedQueue<>();

  private final Queue<Runnable> background = new ConcurrentLinkedQueue<>();
  private Engram memory;

  @BeforeEach
  void fill() {
    try (Engram writer =
        Fixtures.engine(
            Intercepted.store(store, (method, arguments, call) -> call.get()),
            builder -> Engines.checkpointAfter(builder, 100, 100))) {
      for (MemoryScope owner : List.of(ANN, BOB)) {
        writer.record(owner, Collections.nCopies(EPISODES, EpisodeDraft.assistant("A kayak.")));
      }
      writer.record(CY, "Hello.", "Hi.");
      writer.flush();
    }
  }

  @AfterEach
  void close() {
    released.complete(null);
    memory.close();
  }

  @Test
  void aLongJournalWaitsForRoomAndAShortOneDoesNot() {
    open(600_000);
    CompletableFuture<Integer> ann = count(ANN);
    await().until(() -> !loads.isEmpty());

    CompletableFuture<Integer> bob = count(BOB);
    await().until(Internals.cacheOf(memory)::isCrowded);

    assertThat(memory.episodes(CY).count()).isEqualTo(2);
    assertThat(loads).containsExactly(Names.journal(ANN));
    released.complete(null);
    assertThat(List.of(ann.join(), bob.join())).containsOnly(EPISODES);
  }

  @Test
  void anOwnerThatIsEvictedWhileItLoadsIsNotLoadedTwice() {
    open(1);
    OwnerCache cache = Internals.cacheOf(memory);
    Object loading = cache.of(ANN);
    CompletableFuture<Integer> first = count(ANN);
    await().until(() -> !loads.isEmpty());

    memory.episodes(CY).count();

    assertThat((Object) cache.of(ANN)).isSameAs(loading);
    released.complete(null);
    assertThat(first.join()).isEqualTo(EPISODES);
  }

  @Test
  void anOwnerThatHasLeftTheCacheIsLoadedOnlyForWorkThatIsOwed() {
    open(100_000_000);
    released.complete(null);
    memory.recall(ANN, "A kayak?");
    memory.record(BOB, "I sold it.", "Noted.");
    List.of(ANN, BOB).forEach(Internals.cacheOf(memory)::evict);
    loads.clear();

    while (!background.isEmpty()) {
      background.remove().run();
    }

    assertThat(loads).containsExactly(Names.journal(BOB));
  }

  private CompletableFuture<Integer> count(MemoryScope owner) {
    return CompletableFuture.supplyAsync(
        () -> memory.episodes(owner).count(), work -> new Thread(work).start());
  }

  private void open(long cacheBytes) {
    Store slow =
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              String keys = method.equals("getBlobs") ? arguments[1].toString() : "";
              if (keys.startsWith("[" + Names.SEGMENT_BLOBS) && !keys.endsWith(".c]")) {
                loads.add(arguments[0]);
                released.join();
              }
              return call.get();
            });
    memory =
        Fixtures.engine(slow, builder -> builder.cacheBytes(cacheBytes).executor(background::add));
  }
}
