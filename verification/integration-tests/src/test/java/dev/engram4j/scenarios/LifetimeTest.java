package dev.engram4j.scenarios;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.SemanticFact;
import dev.engram4j.Turn;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Opening, indexing, crashing and closing, with the real embedder. */
class LifetimeTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;

  /** The real embedder under another name, noting what it is asked. */
  private static final class Watched implements Embedder {
    final Embedder real = new MiniLmEmbedder();
    final List<String> texts = new CopyOnWriteArrayList<>();
    final CountDownLatch sawAnswer = new CountDownLatch(1);

    @Override
    public String id() {
      return "watched";
    }

    @Override
    public List<Embedding> embed(List<String> asked) {
      texts.addAll(asked);
      if (asked.stream().anyMatch(text -> text.contains("poison"))) {
        throw new IllegalArgumentException("refused");
      }
      if (asked.contains("Try the harbour sauna.")) {
        sawAnswer.countDown();
      }
      return real.embed(asked);
    }
  }

  @Test
  void anAllergyIsRecalledInAnotherConversationAtOnce() {
    try (Engram memory = Engram.inMemory()) {
      MemoryScope monday = MemoryScope.user("ann").conversation("monday");
      Turn turn = memory.record(monday, "I'm allergic to peanuts.", "Noted.");
      memory.facts(monday).put("email", "ann@example.org");

      MemoryScope friday = MemoryScope.user("ann").conversation("friday");
      Recollection found = memory.recall(friday, "What can I cook tonight?");
      List<SemanticFact> facts = found.facts();
      String block = found.asPrompt();

      assertThat(facts).extracting(SemanticFact::value).contains("peanuts");
      assertThat(block).contains("peanuts");
      turn.retract();
      assertThat(memory.recall(friday, "What can I cook tonight?").asPrompt())
          .doesNotContain("peanuts");
    }
  }

  @Test
  void indexingThatACrashCutShortResumesWhenTheOwnerLoads() throws InterruptedException {
    Watched embedder = new Watched();
    try (Engram crashed = builder().embedder(embedder).executor(never -> {}).build()) {
      crashed.record(ANN, "Where can I warm up?", "Try the harbour sauna.");
      assertThat(embedder.texts).isEmpty();

      Clock later = Clock.offset(Clock.systemUTC(), Duration.ofMinutes(1));
      try (Engram restarted = builder().embedder(embedder).clock(later).build()) {
        assertThat(restarted.episodes(ANN).count()).isEqualTo(2);
        assertThat(embedder.sawAnswer.await(1, TimeUnit.MINUTES)).isTrue();
      }
    }
  }

  @Test
  void aMessageIsEmbeddedOnceForBothTheReadAndTheWriteAndNeverAgainAfterARestart() {
    Watched embedder = new Watched();
    try (Engram memory = builder().embedder(embedder).extractFacts(false).build()) {
      memory.recall(ANN, "Our puppy chewed the sofa");
      memory.record(ANN, "Our puppy chewed the sofa", "Oh dear");
      memory.flush();
    }
    try (Engram memory = builder().embedder(embedder).build()) {
      assertThat(memory.recall(ANN, "dog damaged furniture").episodes())
          .extracting(EpisodicEntry::text)
          .contains("Our puppy chewed the sofa");
    }
    assertThat(embedder.texts)
        .containsExactly("Our puppy chewed the sofa", "Oh dear", "dog damaged furniture");
  }

  @Test
  void aTextThatTheEmbedderRefusesHoldsUpNoOther() {
    try (Engram memory = builder().embedder(new Watched()).build()) {
      memory.record(
          ANN,
          EpisodeDraft.assistant("poison ivy"),
          EpisodeDraft.assistant("Our puppy chewed the sofa"));
      memory.flush();

      assertThat(memory.recall(ANN, "dog damaged furniture").asPrompt()).contains("puppy");
      assertThat(memory.recall(ANN, "ivy").asPrompt()).contains("poison ivy");
    }
  }

  @Test
  void anotherEmbedderOfTheSameSizeIsRefusedBeforeAnyWrite() throws Exception {
    try (Engram memory = builder().build()) {
      memory.record(ANN, "Hello", "Hi");
    }
    byte[] before = Files.readAllBytes(file());

    assertThatExceptionOfType(EngramException.class)
        .isThrownBy(() -> builder().embedder(new Watched()).build())
        .withMessageContainingAll(new MiniLmEmbedder().id(), "watched", "reindex");
    assertThat(file()).hasBinaryContent(before);
  }

  @Test
  void aProgramThatRecordsAndClosesExitsByItselfWithAllSaved() throws Exception {
    Process program =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                TwentyNotes.class.getName(),
                file().toString())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(
              program
                  .inputReader()
                  .lines()
                  .filter(line -> line.startsWith("Kept alive by "))
                  .findFirst())
          .contains("Kept alive by [main]");
      await().until(() -> !program.isAlive());
      assertThat(program.exitValue()).isZero();
    } finally {
      program.destroyForcibly();
    }

    try (Engram memory = builder().build()) {
      assertThat(memory.episodes(ANN).count()).isEqualTo(20);
    }
  }

  @Test
  void aCallersExecutorIsLeftRunning() throws Exception {
    ExecutorService executor = Executors.newSingleThreadExecutor();
    try (Engram memory = builder().executor(executor).build()) {
      memory.record(ANN, "Hello", "Hi");
    }
    assertThat(executor.submit(() -> "running").get()).isEqualTo("running");
    executor.shutdown();
  }

  private Path file() {
    return folder.resolve("memory.db");
  }

  private EngramBuilder builder() {
    return Engram.builder().store(file().toString());
  }

  static final class TwentyNotes {
    private TwentyNotes() {}

    public static void main(String[] arguments) {
      try (Engram memory = Engram.open(arguments[0])) {
        for (int i = 0; i < 20; i++) {
          memory.record(ANN, EpisodeDraft.user("Note number " + i));
        }
      }
      System.out.println(
          "Kept alive by "
              + Thread.getAllStackTraces().keySet().stream()
                  .filter(thread -> !thread.isDaemon())
                  .map(Thread::getName)
                  .toList());
    }
  }
}
