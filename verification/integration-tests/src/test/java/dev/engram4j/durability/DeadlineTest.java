package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static dev.engram4j.durability.Fixtures.complete;
import static dev.engram4j.durability.Fixtures.stored;
import static dev.engram4j.durability.Fixtures.window;
import static dev.engram4j.testing.Recorded.texts;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.admin.OwnerSummary;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Intercepted;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.Turns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Purging, and the hard deadline that is built on it. */
class DeadlineTest {
  private static final Duration AGE = Duration.ofDays(90);
  private static final MemoryScope CHAT = ANN.conversation("chat");
  private static final MemoryScope WINDOW_ONLY = MemoryScope.visitor("web").conversation("web");

  private final SettableClock clock = new SettableClock("2025-01-01T00:00:00Z");

  @ParameterizedTest
  @EnumSource
  void after200DaysNothingOlderThan90RemainsEvenOfAUserWhoNeverCameBack(
      TestStore kind, @TempDir Path folder) {
    try (Store store = kind.openFresh(folder);
        Engram one = open(store, settings -> settings.eraseAfter(AGE));
        Engram two = open(store, settings -> settings.eraseAfter(AGE))) {
      liveOldLives(one);
      clock.advance(Duration.ofDays(150));
      complete(one.chat(), CHAT, "new", "I work at Initech.", "Noted", 10);
      clock.advance(Duration.ofDays(50));

      two.flush();

      assertOnlyTheNewTurnIsLeft(store, one);
    }
  }

  @Test
  void whatIsOverdueIsShownOnNoRouteEvenBeforeAnySweep() {
    List<Function<Engram, Object>> routes =
        List.of(
            memory -> memory.recall(ANN, "OLD peanuts").asPrompt(),
            memory -> memory.facts(ANN).history(),
            memory -> texts(memory, ANN),
            memory -> window(memory, CHAT),
            memory -> window(memory, WINDOW_ONLY),
            memory -> memory.conversations(ANN).list(5).items(),
            memory -> Turns.begin(memory.chat(), CHAT, Query.of("OLD")).window());
    for (Function<Engram, Object> route : routes) {
      try (Engram memory =
          open(Stores.inMemory(), settings -> settings.eraseAfter(AGE).executor(never -> {}))) {
        liveOldLives(memory);
        clock.advance(AGE);
        assertThat(route.apply(memory).toString()).containsAnyOf("OLD", "peanuts");

        clock.advance(Duration.ofSeconds(1));

        assertThat(route.apply(memory).toString()).doesNotContain("OLD", "peanuts");
      }
    }
  }

  @Test
  void anApplicationKeepsItsFactByWritingItAgain() {
    try (Engram memory = open(Stores.inMemory(), settings -> settings.eraseAfter(AGE))) {
      memory.facts(ANN).put("plan_tier", "Free");
      clock.advance(AGE.minusDays(1));
      memory.facts(ANN).put("plan_tier", "Free");
      clock.advance(Duration.ofDays(2));

      assertThat(memory.facts(ANN).get("plan_tier")).isPresent();
    }
  }

  @Test
  void aPurgeThatIsCutShortAtAnyWriteIsFinishedByTheNext() {
    boolean finished = false;
    for (int cut = 0; !finished; cut++) {
      Store store = Stores.inMemory();
      AtomicInteger left = new AtomicInteger(cut);
      Store dying =
          Intercepted.store(
              store,
              (method, arguments, call) -> {
                if (Set.of("append", "overwrite", "deleteBlobs").contains(method)
                    && left.decrementAndGet() < 0) {
                  throw Fixtures.fault();
                }
                return call.get();
              });
      try (Engram memory = open(store, settings -> {});
          Engram cutShort = open(dying, settings -> {})) {
        liveOldLives(memory);
        clock.advance(Duration.ofDays(1));
        complete(memory.chat(), CHAT, "new", "I work at Initech.", "Noted", 10);
        finished = catchThrowable(() -> cutShort.admin().purge(clock.instant())) == null;

        memory.admin().purge(clock.instant());

        assertOnlyTheNewTurnIsLeft(store, memory);
      }
    }
  }

  @Test
  void aPurgeKeepsToItsTenantCountsReportsProgressAndLeavesNothingInSqlitesFiles(
      @TempDir Path folder) throws IOException {
    try (Engram memory =
        Engram.builder()
            .store(folder.resolve("m.db").toString())
            .keywordOnly()
            .clock(clock)
            .build()) {
      IntStream.range(0, 3)
          .forEach(
              i ->
                  memory.record(
                      MemoryScope.user("u" + i).tenant("acme"), "I live in Zanzibar.", "Noted"));
      memory.record(ANN, "I live in Leeds.", "Noted");
      List<Long> progress = new ArrayList<>();

      Tally gone =
          memory
              .admin()
              .tenant("acme")
              .purge(
                  clock.instant().plusSeconds(1),
                  (stage, done, all) -> progress.addAll(List.of(done, all)));

      assertThat(List.of(gone.episodes(), gone.facts())).containsExactly(6, 3);
      assertThat(progress).containsExactly(0L, 3L, 3L, 3L);
      assertThat(memory.admin().owners(10).items())
          .extracting(OwnerSummary::owner)
          .containsExactly(ANN);
      try (Stream<Path> files = Files.list(folder)) {
        for (Path file : files.toList()) {
          assertThat(Files.readString(file, ISO_8859_1)).doesNotContain("Zanzibar");
        }
      }
    }
  }

  private static void liveOldLives(Engram memory) {
    Chat chat = memory.chat();
    complete(chat, CHAT, "old", "I am allergic to peanuts. OLD", "OLD answer", 10);
    complete(chat, BOB.conversation("once"), "old", "OLD question", "OLD answer", 10);
    chat.windows()
        .replace(WINDOW_ONLY, List.of(WindowMessage.of(WindowMessage.Type.USER, "OLD window")));
    memory.record(CHAT, EpisodeDraft.event("OLD summary").kind(EpisodeKind.SUMMARY).importance(1));
    memory.facts(ANN).put(FactDraft.of("plan", "OLD plan").pinned());
    memory.conversations(ANN).rename("chat", "OLD title");
  }

  private static void assertOnlyTheNewTurnIsLeft(Store store, Engram memory) {
    for (MemoryScope owner : List.of(ANN, BOB, WINDOW_ONLY.owner())) {
      assertThat(stored(store, owner)).doesNotContain("OLD", "peanuts", "\"bob\"");
    }
    assertThat(texts(memory, ANN))
        .isEqualTo(window(memory, CHAT))
        .containsExactly("I work at Initech.", "Noted");
    assertThat(memory.facts(ANN).history())
        .extracting(SemanticFact::value)
        .containsExactly("Initech");
    assertThat(memory.admin().owners(10).items())
        .extracting(OwnerSummary::owner)
        .containsExactly(ANN);
  }

  private Engram open(Store store, Consumer<EngramBuilder> changes) {
    return Fixtures.engine(
        Intercepted.store(store, (method, arguments, call) -> call.get()),
        changes.andThen(settings -> settings.keywordOnly().clock(clock)));
  }
}
