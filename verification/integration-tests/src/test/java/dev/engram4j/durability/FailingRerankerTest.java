package dev.engram4j.durability;

import static dev.engram4j.testing.Patiently.await;
import static dev.engram4j.testing.Turns.SHORT_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.spi.Reranker;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Turns;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A reranker that fails or is late leaves our order, and holds up no later turn. */
class FailingRerankerTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final Query KAYAK = Query.of("Where is the kayak kept?").uncounted();
  private static final String SHED = "The kayak is kept in the shed.";
  private static final String GREEN = "The kayak was painted green.";

  private final Events events = new Events();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final AtomicInteger hanging = new AtomicInteger();

  @AfterEach
  void release() {
    released.complete(null);
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        fault(
            "failed with java.lang.IllegalStateException",
            (query, texts) -> {
              throw new IllegalStateException(query);
            }),
        fault(
            "failed with java.lang.UnsatisfiedLinkError",
            (query, texts) -> {
              throw new UnsatisfiedLinkError();
            }),
        fault("failed with java.lang.NullPointerException", (query, texts) -> null),
        fault("returned 1 scores for 2 texts", (query, texts) -> List.of(1.0)),
        fault("returned 3 scores for 2 texts", (query, texts) -> List.of(1.0, 2.0, 3.0)),
        fault("returned NaN as a score", (query, texts) -> List.of(1.0, Double.NaN)),
        fault("returned null as a score", (query, texts) -> Arrays.asList(1.0, null)));
  }

  private static Arguments fault(String report, Reranker reranker) {
    return Arguments.of(report, reranker);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("faults")
  void aFaultLeavesOurOrderEvenIfTurnsAreSetToFail(String report, Reranker reranker) {
    try (Engram memory = open(settings(reranker).failTurns(true).turnDeadline(Patiently.LIMIT))) {
      assertThat(turn(memory)).hasValue(List.of(SHED, GREEN));

      await().until(() -> hasHeard("The reranker " + report + "."));
      assertThat(events.skipped).isEmpty();
      assertThat(passages(memory.recall(ANN, KAYAK))).containsExactly(SHED, GREEN);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneThatHangsIsSkippedAndUsedAgainWhenItAnswers(boolean failTurns) {
    try (Engram memory = open(settings(this::hang).failTurns(failTurns))) {
      await().pollInSameThread().until(() -> turn(memory).isPresent() && hanging.get() > 0);
      await().until(() -> hasHeard("did not answer within"));

      for (int i = 0; i < 20; i++) {
        assertThat(await().until(() -> turn(memory), Optional::isPresent))
            .hasValue(List.of(SHED, GREEN));
      }
      await().until(() -> hasHeard("is down"));
      assertThat(hanging).as("calls by 21 turns and the probe").hasValueLessThan(8);

      release();
      await().untilAsserted(() -> assertThat(turn(memory)).hasValue(List.of(GREEN, SHED)));
    }
  }

  @Test
  void theTurnThatWaitsInVainStillGetsItsBlock() {
    Reranker hangsOnRecalls =
        (query, texts) -> query.equals("probe") ? List.of(0.0) : waitForInterrupt();
    try (Engram memory = open(settings(hangsOnRecalls).failTurns(true))) {
      await()
          .untilAsserted(
              () -> {
                events.degraded.clear();
                assertThat(turn(memory)).hasValue(List.of(SHED, GREEN));
                assertThat(hasHeard("did not answer within")).isTrue();
              });
    }
  }

  @Test
  void oneThatAnswersOnlyProbesKeepsAtMostEightThreads() {
    Reranker hangsOnRecalls =
        (query, texts) -> query.equals("probe") ? List.of(0.0) : hang(query, texts);
    try (Engram memory = open(settings(hangsOnRecalls))) {
      await().until(() -> turn(memory).isPresent() && hanging.get() >= 8);
      for (int i = 0; i < 20; i++) {
        await().until(() -> turn(memory), Optional::isPresent);
      }
      assertThat(hanging).hasValue(8);

      release();
      await().untilAsserted(() -> assertThat(turn(memory)).hasValue(List.of(GREEN, SHED)));
    }
  }

  @Test
  void theOwnerCanBeWrittenAndErasedWhileItWorks() {
    try (Engram memory = open(settings(this::hang))) {
      var recall = CompletableFuture.supplyAsync(() -> memory.recall(ANN, KAYAK));
      await().until(() -> hanging.get() == 1);

      memory.record(ANN, EpisodeDraft.event("The canoe was sold."));
      memory.eraseOwner(ANN);

      assertThat(recall).isNotDone();
      release();
      assertThat(recall).succeedsWithin(Patiently.LIMIT);
    }
  }

  /** Ignores interrupts until it is released, and then turns our order round. */
  private List<Double> hang(String query, List<String> texts) {
    hanging.incrementAndGet();
    released.join();
    return texts.stream().map(text -> text.equals(GREEN) ? 1.0 : 0.0).toList();
  }

  private static List<Double> waitForInterrupt() {
    try {
      new CountDownLatch(1).await();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    return List.of();
  }

  private EngramBuilder settings(Reranker reranker) {
    return Engram.builder()
        .inMemory()
        .embedder(CachedMiniLm.INSTANCE)
        .reranker(reranker)
        .listener(events)
        .turnDeadline(SHORT_DEADLINE);
  }

  private static Engram open(EngramBuilder settings) {
    Engram memory = settings.build();
    memory.record(ANN.conversation("monday"), EpisodeDraft.event(GREEN));
    memory.record(ANN.conversation("tuesday"), EpisodeDraft.event(SHED));
    memory.flush();
    return memory;
  }

  /** Returns what a turn recalls, or nothing if a slow machine has missed the deadline. */
  private static Optional<List<String>> turn(Engram memory) {
    return Patiently.retry(() -> Turns.begin(memory.chat(), ANN.conversation("today"), KAYAK))
        .recollection()
        .map(FailingRerankerTest::passages)
        .filter(passages -> !passages.isEmpty());
  }

  private static List<String> passages(Recollection found) {
    return found.hits().stream().map(Hit::passage).toList();
  }

  private boolean hasHeard(String words) {
    return events.degraded.stream().anyMatch(cause -> cause.getMessage().contains(words));
  }
}
