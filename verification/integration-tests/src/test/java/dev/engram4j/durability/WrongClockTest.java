package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.Recollection;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.WordEmbedder;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WrongClockTest {
  private static final Duration YEAR = Duration.ofDays(365);

  private final SettableClock clock = new SettableClock("2025-06-01T12:00:00Z");
  private final Store store = Stores.inMemory();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anEpisodeDatedNextYearDoesNotOutrankWhatIsSaidToday(boolean byAWrongClock) {
    try (Engram memory = Fixtures.engine(store, settings -> settings.keywordOnly().clock(clock))) {
      Instant nextYear = clock.instant().plus(YEAR);
      clock.advance(byAWrongClock ? YEAR : Duration.ZERO);
      memory.record(ANN.conversation("a"), EpisodeDraft.user("I live in Paris.").time(nextYear));
      clock.set("2025-06-01T13:00:00Z");
      memory.record(ANN.conversation("b"), EpisodeDraft.user("I live in Leeds now."));

      Recollection found = memory.recall(ANN, "Where did I say I live?");

      assertThat(memory.facts(ANN).get("location").orElseThrow().value()).isEqualTo("Leeds");
      assertThat(found.episodes().get(0).text()).isEqualTo("I live in Leeds now.");
      assertThat(found.asPrompt())
          .containsSubsequence("the later one counts", "dated in the future", "Paris", "Leeds");
    }
  }

  @Test
  void aClaimMadeUnderAWrongClockRunsOut() {
    WordEmbedder embedder = new WordEmbedder();
    Clock wrong = Clock.fixed(clock.instant().plus(YEAR), ZoneOffset.UTC);
    try (Engram crashed =
            Fixtures.engine(store, settings -> settings.clock(wrong).executor(never -> {}));
        Engram memory =
            Fixtures.engine(store, settings -> settings.clock(clock).embedder(embedder))) {
      crashed.record(ANN, EpisodeDraft.assistant("Waiting to be indexed"));

      assertThat(memory.episodes(ANN).count()).isEqualTo(1);

      await().until(() -> embedder.texts.contains("Waiting to be indexed"));
    }
  }

  @Test
  void retentionBelievesALeapOfTheClockOnlyOnceTheOwnerHasBeenActiveForADayAfterIt() {
    try (Engram memory =
        Fixtures.engine(
            store, settings -> settings.clock(clock).retention(Duration.ofDays(90), 0.5))) {
      note(memory, "Before the leap");
      clock.advance(YEAR);
      note(memory, "Just after it");
      assertThat(Recorded.texts(memory, ANN)).hasSize(2);

      clock.advance(Duration.ofHours(25));
      note(memory, "A day later");

      assertThat(Recorded.texts(memory, ANN)).containsExactly("Just after it", "A day later");
    }
  }

  private static void note(Engram memory, String text) {
    memory.record(ANN, EpisodeDraft.event(text).importance(0.1));
    memory.flush();
  }
}
