package dev.engram4j.internal.admin;

import static dev.engram4j.internal.admin.Lives.LINKED_WINDOW;
import static dev.engram4j.internal.admin.Lives.chat;
import static dev.engram4j.internal.admin.Lives.contents;
import static dev.engram4j.internal.admin.Lives.counts;
import static dev.engram4j.internal.admin.Lives.window;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.engram4j.Engines;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Patiently;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MergeTest {
  private static final MemoryScope VISITOR = MemoryScope.visitor("cookie");
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final Instant MARCH = Instant.parse("2024-03-01T00:00:00Z");
  private static final Instant MAY = Instant.parse("2024-05-01T00:00:00Z");

  private final Store store = Stores.inMemory();
  private final Engram memory = open(store);

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void everythingMovesToTheAccountAndTheVisitorStartsAfresh() throws IOException {
    Lives.live(memory, VISITOR);
    List<String> before = contents(memory, VISITOR);
    int facts = memory.facts(VISITOR.agent("planner")).history().size();

    assertThat(counts(memory.merge(VISITOR, ANN))).containsExactly(8, facts, 2);

    assertThat(contents(memory, ANN)).isEqualTo(before);
    assertThat(contents(memory, VISITOR)).containsExactly("{\"type\":\"end\"}");
    assertThat(window(memory, LINKED_WINDOW)).containsExactly("From the web");
    assertThat(counts(memory.merge(VISITOR, ANN))).containsExactly(0, 0, 0);

    memory.record(VISITOR, EpisodeDraft.user("Someone else at this computer"));
    assertThat(contents(memory, ANN)).isEqualTo(before);
  }

  @Test
  void theNewerFactWinsWhicheverSideHoldsIt() {
    memory.facts(ANN).put(FactDraft.of("city", "Oslo").validFrom(MARCH));
    memory.facts(VISITOR).put(FactDraft.of("city", "Bergen").validFrom(MAY));
    memory.facts(VISITOR).put(FactDraft.of("plan", "free").validFrom(MARCH));
    memory.facts(ANN).put(FactDraft.of("plan", "paid").validFrom(MAY));

    memory.merge(VISITOR, ANN);

    assertThat(memory.facts(ANN).list())
        .extracting(SemanticFact::value)
        .containsExactly("Bergen", "paid");
    assertThat(memory.facts(ANN).history()).hasSize(4);
  }

  @Test
  void idsAndKeysThatBothSidesUsedLoseAndFuseNothing() {
    memory.record(ANN, List.of(EpisodeDraft.user("Good morning.").id("1").time(MARCH)), "key");
    memory.record(
        VISITOR,
        List.of(
            EpisodeDraft.user("My email is v@example.org.").id("1").time(MAY),
            EpisodeDraft.assistant("Noted.").id("2")),
        "key");

    memory.merge(VISITOR, ANN);

    assertThat(memory.episodes(ANN).count()).isEqualTo(3);
    assertThat(memory.episodes(ANN).turn("key").orElseThrow().episodes())
        .extracting(EpisodicEntry::text)
        .containsExactly("Good morning.");
    assertThat(memory.episodes(ANN).lastTurn().orElseThrow().episodes()).hasSize(2);
    assertThat(memory.facts(ANN).lineage(memory.facts(ANN).get("email").orElseThrow().id()))
        .extracting(EpisodicEntry::text)
        .containsExactly("My email is v@example.org.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMergeCutShortAtAnyWriteCanBeRunAgain(boolean writeLands) throws IOException {
    int cuts = 0;
    for (boolean finished = false; !finished; cuts++) {
      Store disk = Stores.inMemory();
      try (Engram healthy = open(disk);
          Engram dying = open(failingAfter(cuts, writeLands, disk))) {
        Lives.live(healthy, VISITOR);
        List<String> before = withoutRecalls(contents(healthy, VISITOR));

        finished = catchThrowable(() -> dying.merge(VISITOR, ANN)) == null;
        healthy.merge(VISITOR, ANN);

        assertThat(withoutRecalls(contents(healthy, ANN))).as("cut %d", cuts).isEqualTo(before);
        assertThat(contents(healthy, VISITOR)).hasSize(1);
      }
    }
    assertThat(cuts).isGreaterThan(8);
  }

  @Test
  void aTurnThatArrivesInMidMergeReachesTheAccountAndFollowsTheEarlierOnes() {
    chat(memory, VISITOR.conversation("c"), "t1", "First", "One");
    try (Engram dying = open(failingAfter(1, false, store))) {
      assertThatThrownBy(() -> dying.merge(VISITOR, ANN)).isInstanceOf(EngramException.class);
    }

    chat(memory, VISITOR.conversation("c"), "t2", "Second", "Two");
    assertThatIllegalStateException()
        .isThrownBy(() -> memory.merge(ANN, VISITOR))
        .withMessageContaining("not finished");
    memory.merge(VISITOR, ANN);

    assertThat(memory.episodes(ANN).count()).isEqualTo(4);
    assertThat(window(memory, ANN.conversation("c")))
        .containsExactly("First", "One", "Second", "Two");
  }

  @Test
  void afterAMergeIsCutShortTheVisitorReadsItsOwnWritesAndNothingOfTheAccount() {
    memory.record(ANN, EpisodeDraft.event("The account's own"));
    chat(memory, VISITOR.conversation("c"), "t1", "First", "One");
    try (Engram dying = open(failingAfter(1, false, store))) {
      assertThatThrownBy(() -> dying.merge(VISITOR, ANN)).isInstanceOf(EngramException.class);
    }

    chat(memory, VISITOR.conversation("c"), "t2", "Second", "Two");
    memory.facts(VISITOR).put("city", "Oslo");

    assertThat(window(memory, VISITOR.conversation("c")))
        .containsExactly("First", "One", "Second", "Two");
    assertThat(memory.episodes(VISITOR).count()).isEqualTo(4);
    for (MemoryScope owner : List.of(VISITOR, ANN)) {
      assertThat(memory.facts(owner).get("city")).isPresent();
    }
  }

  @Test
  void rivalMergesAndAVisitorWhoChatsOnLoseAndDoubleNothing() {
    try (Engram rival = open(store)) {
      for (int round = 0; round < 20; round++) {
        memory.record(VISITOR, EpisodeDraft.event("before " + round));
        var first = CompletableFuture.runAsync(() -> memory.merge(VISITOR, ANN));
        var second = CompletableFuture.runAsync(() -> rival.merge(VISITOR, ANN));
        for (int i = 0; i < 5; i++) {
          rival.record(VISITOR, EpisodeDraft.event("during " + round + "." + i));
        }
        CompletableFuture.allOf(first, second).join();
      }
    }
    memory.merge(VISITOR, ANN);

    assertThat(memory.episodes(ANN).list(1_000).items())
        .extracting(EpisodicEntry::text)
        .hasSize(120)
        .doesNotHaveDuplicates();
  }

  @Test
  void onlyTwoWholeOwnersOfOneTenantCanMerge() {
    assertThatIllegalArgumentException().isThrownBy(() -> memory.merge(ANN, ANN));
    assertThatIllegalArgumentException().isThrownBy(() -> memory.merge(VISITOR.agent("a"), ANN));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.merge(VISITOR, ANN.tenant("acme")))
        .withMessageContaining("tenant");
  }

  /** A crash may lose recall counts, here as anywhere. */
  private static List<String> withoutRecalls(List<String> lines) {
    return lines.stream().map(line -> line.replaceAll(",\"recalls\":\\d+", "")).toList();
  }

  private static Engram open(Store store) {
    EngramBuilder settings = Engram.builder().turnDeadline(Patiently.LIMIT);

    settings.keywordOnly();
    settings.failTurns(true);
    return Engines.open(settings, store);
  }

  /** Returns a store whose writes all fail after so many, the first of them perhaps landing. */
  private static Store failingAfter(int writes, boolean lands, Store store) {
    AtomicInteger left = new AtomicInteger(writes);
    Set<String> writing = Set.of("append", "overwrite", "putBlobs", "deleteBlobs", "scrub");
    return (Store)
        Proxy.newProxyInstance(
            Store.class.getClassLoader(),
            new Class<?>[] {Store.class},
            (proxy, method, arguments) -> {
              int remaining = writing.contains(method.getName()) ? left.decrementAndGet() : 0;
              if (remaining >= 0) {
                return method.invoke(store, arguments);
              }
              if (lands && remaining == -1) {
                method.invoke(store, arguments);
              }
              throw EngramException.retryable("The store went away.", null);
            });
  }
}
