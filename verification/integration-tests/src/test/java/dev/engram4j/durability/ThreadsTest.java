package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.Races;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.TestStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What the simulation leaves out: real threads, the default queue of turns and real background
 * work, on two instances, while calls of the store fail or lose their replies at random.
 */
@Timeout(180)
class ThreadsTest {
  private static final int OWNERS = 3;
  private static final int WRITERS = 6;
  private static final int TURNS = 15;

  private final Events events = new Events();
  private final Set<String> erased = ConcurrentHashMap.newKeySet();
  private volatile boolean isFaulty;

  @ParameterizedTest
  @EnumSource
  void chatsRecallsAndErasuresUnderFaultsLoseDoubleMixAndResurrectNothing(
      TestStore kind, @TempDir Path folder) throws Exception {
    try (Store store = kind.openFresh(folder)) {
      try (Engram one = instance(store);
          Engram two = instance(store)) {
        isFaulty = true;
        Races.run(WRITERS, writer -> chat(writer < OWNERS ? one : two, writer));
        isFaulty = false;

        for (int writer = 0; writer < WRITERS; writer++) {
          MemoryScope scope = scope(writer);
          List<String> expected = said(writer).filter(text -> !erased.contains(text)).toList();
          for (Engram memory : List.of(one, two)) {
            await()
                .untilAsserted(() -> assertThat(Recorded.texts(memory, scope)).isEqualTo(expected));
          }
        }
        for (int owner = 0; owner < OWNERS; owner++) {
          one.erase(scope(owner), "unknown");
          assertThat(erased).noneMatch(Fixtures.stored(store, scope(owner).owner())::contains);
        }
        assertThat(erased).isNotEmpty();
        assertThat(events.queued).isNotEmpty();
        assertThat(events.lost).isEmpty();
        assertThat(Fixtures.verify(store, null, false).problems()).isEmpty();
      }
    }
  }

  private int chat(Engram memory, int writer) {
    Chat chat = memory.chat();
    MemoryScope scope = scope(writer);
    List<String> said = said(writer).toList();
    for (int i = 0; i < TURNS; i++) {
      String prompt = Fixtures.prompt(memory, scope.owner(), Query.of("kayak")).orElse("");
      assertThat(prompt).doesNotContainPattern("OWNER[^" + writer % OWNERS + "]");
      String key = writer + "-" + i;
      boolean isStored =
          Fixtures.complete(chat, scope, key, said.get(2 * i), said.get(2 * i + 1), 4).isPresent();
      if (isStored && i % 3 == 0) {
        await()
            .ignoreException(EngramException.class)
            .until(() -> memory.erase(scope, key + ".q") != null);
        erased.addAll(said.subList(2 * i, 2 * i + 2));
      }
    }
    return writer;
  }

  private static MemoryScope scope(int writer) {
    return MemoryScope.user("u" + writer % OWNERS).conversation("c" + writer);
  }

  private static Stream<String> said(int writer) {
    return IntStream.range(0, 2 * TURNS)
        .mapToObj(i -> "kayak OWNER" + writer % OWNERS + " W" + writer + "N" + i + ".");
  }

  private Engram instance(Store store) {
    return Fixtures.engine(
        Intercepted.store(
            store,
            (method, arguments, call) -> {
              int fate = isFaulty ? ThreadLocalRandom.current().nextInt(25) : -1;
              if (fate == 0) {
                throw Fixtures.fault();
              }
              Object result = call.get();
              if (fate == 1) {
                throw Fixtures.fault();
              }
              return result;
            }),
        settings -> settings.listener(events));
  }
}
