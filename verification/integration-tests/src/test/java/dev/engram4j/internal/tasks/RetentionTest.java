package dev.engram4j.internal.tasks;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class RetentionTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final Duration AGE = Duration.ofDays(90);

  private final SettableClock clock = new SettableClock("2025-06-01T12:00:00Z");
  private final EngramBuilder builder = Engram.builder().inMemory().keywordOnly().clock(clock);

  @Test
  void onlyWhatIsOldUnimportantUnrecalledAndNoSourceGoes() {
    try (Engram memory = builder.retention(AGE, 0.5).build()) {
      note(memory, "trivia", "Nice weather.", 0.1);
      note(memory, "important", "The contract was signed.", 0.5);
      note(memory, "recalled", "The gate code changed to ZX_81.", 0.1);
      note(memory, "source", "I live in Leeds.", 0.1);
      assertThat(memory.recall(ANN, "ZX_81").episodes()).hasSize(1);
      clock.advance(AGE.plusDays(1));
      note(memory, "recent", "I live in Porto.", 0.1);

      await().until(() -> !texts(memory).contains("Nice weather."));
      assertThat(texts(memory))
          .containsExactlyInAnyOrder(
              "The contract was signed.",
              "The gate code changed to ZX_81.",
              "I live in Leeds.",
              "I live in Porto.");
    }
  }

  @Test
  void anOldHistoryIsSweptWhenItIsImported() {
    try (Engram memory = builder.retention(AGE, 0.5).build()) {
      note(memory, "today", "Hello.", 0.1);
      memory.flush();
      EpisodeDraft old = EpisodeDraft.user("Hmm.").time(clock.instant().minus(AGE.multipliedBy(2)));
      memory.record(ANN, Collections.nCopies(800, old));
      memory.record(ANN, Collections.nCopies(800, old));
      memory.flush();

      assertThat(texts(memory)).containsExactly("Hello.");
    }
  }

  @Test
  void withoutAPolicyAllIsKept() {
    try (Engram memory = builder.build()) {
      note(memory, "trivia", "Nice weather.", 0);
      clock.advance(AGE.multipliedBy(100));
      note(memory, "later", "Hello.", 0);
      memory.flush();

      assertThat(texts(memory)).hasSize(2);
    }
  }

  private static void note(Engram memory, String conversation, String text, double importance) {
    memory.record(ANN.conversation(conversation), EpisodeDraft.user(text).importance(importance));
  }

  private static List<String> texts(Engram memory) {
    return Recorded.texts(memory, ANN);
  }
}
