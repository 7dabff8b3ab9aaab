package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.engram4j.spi.Embedding;
import dev.engram4j.testing.WordEmbedder;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BusyMemoryTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final String SAID = "The boiler was serviced";

  @Test
  void indexingTellsTheEmbedderThatNobodyWaits() {
    CompletableFuture<List<String>> inBackground = new CompletableFuture<>();
    WordEmbedder embedder =
        new WordEmbedder() {
          @Override
          public List<Embedding> embedInBackground(List<String> batch) {
            inBackground.complete(batch);
            return embed(batch);
          }
        };
    try (Engram memory = Engram.builder().inMemory().embedder(embedder).build()) {
      memory.recall(ANN, "boiler");
      memory.record(ANN, EpisodeDraft.assistant(SAID));

      assertThat(inBackground.join()).containsExactly(SAID);
    }
  }

  @Test
  void theBackgroundKeepsOffAnOwnerDuringAFlushAndTakesOverIfThatFails() {
    Queue<Runnable> threads = new ArrayDeque<>();
    Runnable runThreads =
        () -> Stream.generate(threads::poll).takeWhile(Objects::nonNull).forEach(Runnable::run);
    WordEmbedder embedder =
        new WordEmbedder() {
          @Override
          public List<Embedding> embed(List<String> batch) {
            runThreads.run();
            throw new IllegalStateException("The embedder is down.");
          }

          @Override
          public List<Embedding> embedInBackground(List<String> batch) {
            return super.embed(batch);
          }
        };
    try (Engram memory =
        Engram.builder().inMemory().embedder(embedder).executor(threads::add).build()) {
      memory.record(ANN, EpisodeDraft.assistant(SAID));

      assertThatExceptionOfType(EngramException.class).isThrownBy(memory::flush);
      assertThat(embedder.texts).isEmpty();

      runThreads.run();
      assertThat(embedder.texts).containsExactly(SAID);
    }
  }

  @Test
  void inACrowdRecallFindsAFreshMessageByKeywordAndLeavesEmbeddingItForLater() throws Exception {
    int crowd = 2 * Runtime.getRuntime().availableProcessors();
    CountDownLatch arrived = new CountDownLatch(crowd);
    CompletableFuture<Boolean> dispersed = new CompletableFuture<>();
    WordEmbedder embedder =
        new WordEmbedder() {
          @Override
          public List<Embedding> embed(List<String> batch) {
            if (batch.contains("wait")) {
              arrived.countDown();
              dispersed.join();
            }
            return super.embed(batch);
          }
        };
    try (Engram memory =
        Engram.builder().inMemory().embedder(embedder).executor(never -> {}).build()) {
      memory.record(ANN, EpisodeDraft.user(SAID));
      List<Thread> others =
          IntStream.range(0, crowd)
              .mapToObj(i -> new Thread(() -> memory.recall(MemoryScope.user("u" + i), "wait")))
              .toList();
      others.forEach(Thread::start);
      arrived.await();

      assertThat(memory.recall(ANN, "boiler").episodes()).hasSize(1);
      assertThat(embedder.texts).doesNotContain(SAID);

      dispersed.complete(true);
      for (Thread other : others) {
        other.join();
      }
      memory.recall(ANN, "boiler");
      assertThat(embedder.texts).contains(SAID);
    }
  }
}
