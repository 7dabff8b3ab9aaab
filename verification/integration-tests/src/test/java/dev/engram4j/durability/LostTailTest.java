package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.window;
import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Recorded.texts;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.chat.ChatTurn;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.LossyStore;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import dev.engram4j.testing.WordEmbedder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A store that loses its newest commits, as in a failover to a replica that is behind. */
class LostTailTest {
  private static final String JOURNAL = Names.journal(ANN);
  private static final MemoryScope CHAT = ANN.conversation("chat");

  private final Events events = new Events();
  private final List<AutoCloseable> opened = new ArrayList<>();
  private @TempDir Path folder;
  private LossyStore lossy;

  @AfterEach
  void close() throws Exception {
    Collections.reverse(opened);
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest
  @EnumSource
  void twoWarmInstancesLoseOnlyThoseCommitsAgreeAndEraseForEachOther(TestStore kind) {
    start(kind);
    Engram one = instance(lossy.store());
    Engram two = instance(lossy.store());
    chat(one, "kept");
    int replicated = lossy.writes();
    chat(two, "lost");
    chat(one, "gone");
    assertThat(texts(two, ANN)).hasSize(6);

    lossy.loseAfter(replicated, write -> false);
    // The journal grows past where the second instance stands, so it meets a fork and not an end.
    List.of("new", "newer", "newest").forEach(word -> chat(one, word));

    List<String> expected =
        Stream.of("kept", "new", "newer", "newest")
            .flatMap(word -> Stream.of(word + "?", word + "!"))
            .toList();
    for (Engram memory : List.of(one, two, instance(lossy.store()))) {
      assertThat(texts(memory, ANN)).isEqualTo(expected);
      assertThat(window(memory, CHAT)).isEqualTo(expected);
    }
    await().untilAsserted(() -> assertThat(events.storeLosses).hasValue(2));
    two.erase(ANN, "new.q");
    assertThat(texts(one, ANN)).hasSize(6).doesNotContain("new?", "new!");
    assertThat(Fixtures.verify(lossy.store(), null, false).problems()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aLossBetweenAWritesReadAndItsAppendLeavesNoHole(TestStore kind) {
    start(kind);
    AtomicReference<Runnable> beforeAppend = new AtomicReference<>(() -> {});
    Engram memory =
        instance(
            Intercepted.store(
                lossy.store(),
                (method, arguments, call) -> {
                  if (method.equals("append")) {
                    beforeAppend.getAndSet(() -> {}).run();
                  }
                  return call.get();
                }));
    chat(memory, "kept");
    int replicated = lossy.writes();
    chat(memory, "lost");
    chat(memory, "gone");

    beforeAppend.set(() -> lossy.loseAfter(replicated, write -> false));
    chat(memory, "new");

    assertThat(texts(instance(lossy.store()), ANN))
        .containsExactly("kept?", "kept!", "new?", "new!");
    assertThat(lossy.store().read(JOURNAL, 1, 100)).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource
  void aHoleBeforeAFrameWithoutAChecksumIsClosedOnOpening(TestStore kind) {
    start(kind);
    Engram memory = instance(lossy.store());
    List.of("first", "second", "third", "fourth").forEach(word -> chat(memory, word));
    Store store = lossy.store();
    store.overwrite(
        JOURNAL, Map.of(4L, Fixtures.withoutChecksum(store.read(JOURNAL, 4, 1).get(0))));
    lossy.loseCommits(JOURNAL, 2, 3);

    Engram restarted = instance(store);
    chat(restarted, "fifth");

    assertThat(texts(restarted, ANN))
        .containsExactly("first?", "first!", "fourth?", "fourth!", "fifth?", "fifth!");
    await().untilAsserted(() -> assertThat(events.storeLosses).hasValue(1));
    assertThat(Fixtures.verify(store, null, false).problems()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void blobsThatOutliveTheirCommitServeNoOtherTextAndGoWithTheOwner(TestStore kind) {
    start(kind);
    Engram memory = instance(lossy.store());
    chat(memory, "kept");
    memory.flush();
    long last = lossy.store().read(JOURNAL, 1, 100).size();
    List.of("lost", "gone", "missed", "dropped", "vanished", "forgotten", "absent")
        .forEach(word -> chat(memory, word));
    memory.flush();
    lossy.loseCommits(JOURNAL, last + 1, 100);
    chat(memory, "fresh");
    memory.flush();

    WordEmbedder embedder = new WordEmbedder();
    Engram restarted = Fixtures.engine(lossy.store(), settings -> settings.embedder(embedder));
    opened.add(restarted);
    restarted.recall(ANN, "anything");
    restarted.flush();

    assertThat(embedder.texts).contains("fresh?", "fresh!").doesNotContain("kept?");
    restarted.eraseOwner(ANN);
    assertThat(lossy.store().blobKeys(JOURNAL)).isEmpty();
  }

  @Test
  void aWarmTurnReadsOnceBeforeTheModelAndReadsAndAppendsOnceAfterIt() {
    List<String> calls = new ArrayList<>();
    Engram memory =
        instance(
            Intercepted.store(
                Stores.inMemory(),
                (method, arguments, call) -> {
                  calls.add(method);
                  return call.get();
                }));

    chat(memory, "first");
    calls.clear();

    ChatTurn turn = Turns.begin(memory.chat(), CHAT, Query.of("second")).turn();
    turn.userSaid("second", null);
    turn.complete("", List.of(WindowMessage.of(WindowMessage.Type.USER, "second")));

    assertThat(calls).containsExactly("read", "read", "append");
  }

  private void start(TestStore kind) {
    lossy = new LossyStore(() -> kind.openFresh(folder));
    opened.add(lossy);
  }

  private Engram instance(Store store) {
    Engram memory =
        Fixtures.engine(store, settings -> settings.listener(events).executor(never -> {}));
    opened.add(memory);
    return memory;
  }

  private static void chat(Engram memory, String word) {
    assertThat(complete(memory.chat(), CHAT, word, word + "?", word + "!", 20)).isPresent();
  }
}
