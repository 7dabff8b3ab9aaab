package dev.engram4j.notes;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.admin.NotesResult;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.MemoryListener;
import dev.engram4j.testing.SettableClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Messages that were stored without a model gain notes later. */
class HistoryTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final String HOME = "We love our little terrace in Leeds.";
  private static final String LEASE = "The Toronto landlord handed over the keys.";

  @TempDir Path folder;
  private final Scribe scribe = new Scribe();
  private final SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");

  /** Stores 25 messages, the newest first as an import may. */
  @BeforeEach
  void storeWithoutAModel() {
    try (Engram memory = inFile(Scribe.withoutModel()).build()) {
      for (int daysAgo = 1; daysAgo <= 25; daysAgo++) {
        String text = daysAgo == 1 ? LEASE : daysAgo == 25 ? HOME : "Question " + daysAgo + "?";
        memory.record(
            ANN,
            EpisodeDraft.of(Role.USER, text).time(clock.instant().minus(Duration.ofDays(daysAgo))));
      }
      memory.record(ANN, EpisodeDraft.of(Role.USER, "A customer's letter.").withoutFacts());
    }
  }

  @Test
  void itIsReadOnceNewestFirstAndALaterNoteStillOutdatesAnEarlierOne() {
    scribe.note(LEASE, "What should my inventory list?");
    scribe.note(HOME, "Suggest a day trip near me").putArray("outdates").add(LEASE);
    scribe.fact(HOME, "location", "Leeds");
    List<Long> progress = new ArrayList<>();
    try (Engram memory = inFile(scribe.settings()).build()) {
      assertThat(memory.admin().takeNotes((stage, done, total) -> progress.add(done)))
          .isEqualTo(new NotesResult(25, 0));

      assertThat(progress).containsSubsequence(10L, 20L, 25L);
      assertThat(scribe.messagesOf(0)).contains(LEASE, "Question 10?").hasSize(10);
      assertThat(scribe.messagesOf(2)).startsWith(HOME);
      assertThat(memory.recall(ANN, "Suggest a day trip near me").asPrompt())
          .containsSubsequence(HOME, LEASE);
      assertThat(memory.recall(ANN, "What should my inventory list?").asPrompt())
          .contains(LEASE)
          .doesNotContain(HOME);
      assertThat(memory.facts(ANN).list()).isEmpty();
    }
    try (Engram memory = inFile(scribe.settings()).build()) {
      assertThat(memory.admin().takeNotes(ProgressListener.NONE)).isEqualTo(new NotesResult(0, 0));
    }
    assertThat(scribe.inputs).hasSize(3).noneMatch(input -> input.toString().contains("letter"));
  }

  @Test
  void anAllergyThatTheRulesMissedIsPinnedButOneThatWasErasedStaysSo() {
    scribe
        .fact("Jsem alergická na vejce", "allergy", "vejce")
        .put("action", "add")
        .put("pinned", true);
    scribe
        .fact("allergic to peanuts", "allergy", "peanuts")
        .put("action", "add")
        .put("pinned", true);
    try (Engram memory = inFile(Scribe.withoutModel()).build()) {
      memory.record(ANN, "Jsem alergická na vejce.", "Dobře.");
      memory.record(ANN, "I'm allergic to peanuts.", "Noted.");
      memory.erase(ANN, memory.facts(ANN).get("allergy").orElseThrow().id());
    }
    try (Engram memory = inFile(scribe.settings()).build()) {
      memory.admin().takeNotes(ANN, ProgressListener.NONE);

      assertThat(memory.standing(ANN).list()).singleElement().asString().contains("vejce");
    }
  }

  @Test
  void theBackgroundKeepsToItsRateAndReportsProgress() {
    Queue<Runnable> background = new ConcurrentLinkedQueue<>();
    List<Integer> remaining = new CopyOnWriteArrayList<>();
    MemoryListener listener =
        new MemoryListener() {
          @Override
          public void historyRead(int messages, int left) {
            remaining.add(left);
          }
        };
    EngramBuilder settings =
        inFile(scribe.settings()).notesOnHistory(1, 1_000_000).listener(listener);
    try (Engram memory = settings.executor(background::add).build()) {
      for (int minute = 1; minute <= 3; minute++) {
        memory.facts(ANN).put("visits", "" + minute);
        for (Runnable task = background.poll(); task != null; task = background.poll()) {
          task.run();
        }
        assertThat(scribe.inputs).hasSize(minute);
        clock.advance(Duration.ofMinutes(1));
      }
      await().untilAsserted(() -> assertThat(remaining).containsExactly(15, 5, 0));
    }
  }

  @Test
  void itStopsAtTheCapAndGoesOnTheNextDay() {
    try (Engram memory = inFile(scribe.settings()).notesOnHistory(6, 2_000).build()) {
      assertThat(memory.admin().takeNotes(ProgressListener.NONE)).isEqualTo(new NotesResult(20, 5));
      memory.record(ANN, "Something new.", "Noted.");
      memory.flush();
      assertThat(scribe.inputs).hasSize(3);
      assertThat(scribe.messagesOf(2)).contains("Something new.");

      clock.advance(Duration.ofDays(1));
      assertThat(memory.admin().takeNotes(ProgressListener.NONE)).isEqualTo(new NotesResult(5, 0));
    }
  }

  @Test
  void aBatchThatAlwaysFailsHoldsUpNoOtherAndIsNotLost() {
    scribe.failsOn = batch -> batch.contains("Toronto");
    try (Engram memory = inFile(scribe.settings()).build()) {
      for (int attempt = 0; attempt < 3; attempt++) {
        assertThatThrownBy(() -> memory.admin().takeNotes(ProgressListener.NONE))
            .hasMessageContaining("down");
      }
      assertThat(memory.admin().takeNotes(ProgressListener.NONE))
          .isEqualTo(new NotesResult(15, 10));
    }
    scribe.failsOn = batch -> false;
    try (Engram memory = inFile(scribe.settings()).build()) {
      assertThat(memory.admin().takeNotes(ProgressListener.NONE)).isEqualTo(new NotesResult(10, 0));
    }
  }

  @Test
  void newMessagesThatTheModelFailedOnGainNotesOnceItIsBack() {
    scribe.note(HOME, "Suggest a day trip near me");
    scribe.failsOn = batch -> scribe.inputs.size() <= 3;
    try (Engram memory = scribe.settings().build()) {
      memory.record(ANN, HOME, "Noted.");
      for (int attempt = 0; attempt < 3; attempt++) {
        assertThatThrownBy(memory::flush).hasMessageContaining("down");
      }
      memory.flush();

      assertThat(scribe.inputs).hasSize(4);
      assertThat(memory.admin().takeNotes(ProgressListener.NONE)).isEqualTo(new NotesResult(0, 0));
    }
  }

  @Test
  void longMessagesAreClippedAndSpreadOverCalls() {
    try (Engram memory = scribe.settings().keywordOnly().build()) {
      for (int n = 0; n < 8; n++) {
        memory.record(ANN, "word ".repeat(10_000), "Noted.");
      }
      memory.flush();
    }
    assertThat(scribe.inputs).hasSize(2).allMatch(input -> input.toString().length() < 25_000);
  }

  @Test
  void badSettingsAreRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Engram.builder().notesOnHistory(0, 1))
        .withMessageContaining("1 call");
    try (Engram memory = Scribe.withoutModel().build()) {
      assertThatIllegalStateException()
          .isThrownBy(() -> memory.admin().takeNotes(ProgressListener.NONE))
          .withMessageContaining("EngramBuilder.model");
    }
  }

  @Test
  void theManualsExampleRuns() {
    LanguageModel model = scribe;
    EngramBuilder settings = Engram.builder().model(model).notesOnHistory(30, 5_000_000);
    try (Engram memory =
        inFile(settings).keywordOnly().store(folder.resolve("other.db").toString()).build()) {
      memory.record(ANN, HOME, "Noted.");
      NotesResult result = memory.admin().takeNotes(ProgressListener.NONE);

      assertThat(result).isEqualTo(new NotesResult(1, 0));
    }
  }

  private EngramBuilder inFile(EngramBuilder settings) {
    return settings.store(folder.resolve("memory.db").toString()).clock(clock);
  }
}
