package dev.engram4j.minilm;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class InferenceSchedulerTest {
  private final AtomicBoolean braked = new AtomicBoolean();
  private final InferenceScheduler twoCores = new InferenceScheduler(2, 2, braked::set);

  @Test
  void aBackgroundRunIsBrokenOffByAnArrivalAndThenRepeated() {
    List<String> runs = new ArrayList<>();

    Optional<String> result =
        twoCores.runInBackground(
            () -> {
              if (runs.isEmpty()) {
                runs.add(twoCores.runInForeground(() -> "awaited"));
              }
              runs.add(braked.get() ? "broken off" : "whole");
              return braked.get() ? Optional.empty() : Optional.of("vectors");
            },
            distantDeadline());

    assertThat(result).contains("vectors");
    assertThat(runs).containsExactly("awaited", "broken off", "whole");
  }

  @Test
  void withCoresToSpareTheBackgroundGoesOnUntilTheyAreNeeded() {
    InferenceScheduler eightCores = new InferenceScheduler(8, 4, braked::set);

    Optional<List<Boolean>> brakes =
        eightCores.runInBackground(
            () ->
                eightCores.runInForeground(
                    () ->
                        Optional.of(
                            List.of(braked.get(), eightCores.runInForeground(braked::get)))),
            distantDeadline());

    assertThat(brakes).contains(List.of(false, true));
  }

  @Test
  void theBackgroundGivesUpAtItsDeadlineIfThereIsNoGap() {
    long soon = System.nanoTime() + MILLISECONDS.toNanos(20);

    assertThat(
            twoCores.runInForeground(
                () -> twoCores.runInBackground(() -> Optional.of("vectors"), soon)))
        .isEmpty();
  }

  @Test
  void anInterruptEndsTheWaitAndIsKept() {
    Thread.currentThread().interrupt();

    Optional<String> result =
        twoCores.runInForeground(
            () -> twoCores.runInBackground(() -> Optional.of("vectors"), distantDeadline()));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(result).isEmpty();
  }

  @Test
  void failedRunsLeaveTheWayFree() {
    for (int i = 0; i < 3; i++) {
      assertThatIllegalStateException()
          .isThrownBy(() -> twoCores.runInForeground(InferenceSchedulerTest::fail));
      assertThatIllegalStateException()
          .isThrownBy(
              () -> twoCores.runInBackground(InferenceSchedulerTest::fail, distantDeadline()));
    }
  }

  @Test
  void noMoreRunAtOnceThanThereAreCores() {
    AtomicInteger running = new AtomicInteger();
    List<CompletableFuture<Integer>> companies =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () ->
                            twoCores.runInForeground(
                                () -> {
                                  running.incrementAndGet();
                                  LockSupport.parkNanos(MILLISECONDS.toNanos(5));
                                  return running.getAndDecrement();
                                }),
                        task -> new Thread(task).start()))
            .limit(12)
            .toList();

    assertThat(companies).extracting(CompletableFuture::join).allMatch(company -> company <= 2);
  }

  private static long distantDeadline() {
    return System.nanoTime() + MINUTES.toNanos(5);
  }

  private static <T> Optional<T> fail() {
    throw new IllegalStateException("The run failed.");
  }
}
