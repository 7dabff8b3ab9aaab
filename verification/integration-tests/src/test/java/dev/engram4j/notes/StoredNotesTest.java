package dev.engram4j.notes;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Turn;
import dev.engram4j.admin.Maintenance;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.TestStore;
import dev.engram4j.testing.WordEmbedder;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Notes are paid for, so they last as long as their message, and no longer. */
class StoredNotesTest {
  private static final MemoryScope ANN = MemoryScope.user("ann").tenant("acme");
  private static final String HOME = "We love our little terrace in Leeds.";
  private static final String LEASE = "The Toronto landlord handed over the keys.";
  private static final String CZECH = "Odpovídej mi vždycky česky.";
  private static final String CUE = "Suggest a day trip near me";

  @TempDir Path folder;
  private final Scribe scribe = new Scribe();
  private final SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");

  @BeforeEach
  void script() {
    scribe.note(HOME, CUE);
    scribe.note(LEASE, "Is Leeds far from here?").putArray("outdates").add(HOME);
    scribe.note(CZECH).put("instruction", true);
    scribe.fact(HOME, "location", "Leeds");
  }

  @ParameterizedTest
  @EnumSource(TestStore.class)
  void theySurviveARestartAndACopyWithNoNewCall(TestStore kind) {
    String copy = folder.resolve("copy.db").toString();
    EngramBuilder settings = settings().store(kind.freshLocation(folder));
    try (Engram memory = settings.build()) {
      live(memory, ANN);
    }
    try (Engram memory = settings.build();
        Maintenance maintenance = memory.admin().maintenance()) {
      assertServe(memory, ANN);
      maintenance.copyTo(Engram.builder().store(copy), ProgressListener.NONE);
    }
    try (Engram memory = settings().store(copy).build()) {
      assertServe(memory, ANN);
    }
  }

  @Test
  void theySurviveAnExportAnImportAndAMergeWithNoNewCall() throws IOException {
    MemoryScope visitor = MemoryScope.visitor("cookie").tenant("acme");
    byte[] export;
    try (Engram memory = settings().build()) {
      live(memory, visitor);
      memory.merge(visitor, ANN);
      assertServe(memory, ANN);
      export = exportOf(memory).getBytes(UTF_8);
    }
    try (Engram memory = settings().build()) {
      memory.importFrom(new ByteArrayInputStream(export));
      memory.importFrom(new ByteArrayInputStream(export));
      assertServe(memory, ANN);
      assertThat(exportOf(memory)).containsOnlyOnce(CUE);
    }
  }

  @Test
  void theyServeWithoutAModelAndWithAnotherEmbedder() {
    String file = folder.resolve("memory.db").toString();
    try (Engram memory = settings().store(file).build()) {
      live(memory, ANN);
    }
    try (Maintenance maintenance = Engram.builder().store(file).maintenance()) {
      maintenance.reindex(new WordEmbedder("words"), ProgressListener.NONE);
      assertThat(maintenance.reindex(new WordEmbedder("words"), ProgressListener.NONE).embedded())
          .isZero();
    }
    try (Engram memory = Engram.builder().store(file).embedder(new WordEmbedder("words")).build()) {
      assertServe(memory, ANN);
    }
  }

  /** Never rewrite the files that this reads. */
  @Test
  void theSampleStoreAndItsExportOpenWithTheirNotes() throws IOException {
    Path file = folder.resolve("sample.db");
    try (InputStream sample = getClass().getResourceAsStream("/format-1/notes/plain.db");
        InputStream export = getClass().getResourceAsStream("/format-1/notes/export.jsonl");
        Engram imported = Scribe.withoutModel().build()) {
      Files.copy(sample, file);
      imported.importFrom(export);
      assertServe(imported, ANN);
    }
    try (Engram memory = Scribe.withoutModel().store(file.toString()).build()) {
      assertServe(memory, ANN);
    }
  }

  enum Route {
    EPISODE,
    TURN,
    CORRECTION,
    FACT,
    REQUEST,
    CONVERSATION,
    PURGE,
    DEADLINE,
    OWNER,
    TENANT
  }

  @ParameterizedTest
  @EnumSource(Route.class)
  void theyGoWithTheirMessage(Route route) throws IOException {
    try (Engram memory = settings().eraseOnRequest(true).eraseAfter(Duration.ofDays(30)).build()) {
      Turn turn = live(memory, ANN);
      String id = turn.episodes().get(0).id();
      assertServe(memory, ANN);
      assertThat(stored(memory)).contains(CUE);

      switch (route) {
        case EPISODE -> memory.erase(ANN, id);
        case TURN -> turn.retract();
        case CORRECTION ->
            memory.episodes(ANN).correct(id, EpisodeDraft.of(Role.USER, "Never mind."));
        case FACT -> memory.forget(ANN, memory.facts(ANN).get("location").orElseThrow().id());
        case REQUEST ->
            memory.record(ANN.conversation("d"), "Forget what I said about our terrace.", "Done.");
        case CONVERSATION -> memory.eraseConversation(ANN.conversation("a"));
        case PURGE -> memory.admin().purge(clock.instant().minus(Duration.ofHours(36)));
        case DEADLINE -> clock.advance(Duration.ofDays(28).plusHours(12));
        case OWNER -> memory.eraseOwner(ANN);
        case TENANT -> memory.eraseTenant("acme");
      }
      String block = memory.recall(ANN, CUE).asPrompt();
      memory.flush();

      assertThat(block + exportOf(memory) + stored(memory)).doesNotContain(CUE, HOME);
      if (route != Route.OWNER && route != Route.TENANT) {
        assertThat(block).contains(CZECH);
      }
    }
  }

  @Test
  void theyGoWithAMessageThatRetentionLetsGo() throws IOException {
    scribe.note("Nice weather today.", "Should I take an umbrella?");
    try (Engram memory = settings().retention(Duration.ofDays(7), 0.9).build()) {
      memory.record(ANN, "Nice weather today.", "Enjoy it.");
      memory.flush();
      assertThat(stored(memory)).contains("umbrella");
      clock.advance(Duration.ofDays(8));
      memory.record(ANN, "Hello.", "Hi.");
      memory.flush();

      assertThat(exportOf(memory) + stored(memory)).doesNotContain("umbrella", "weather");
    }
  }

  @Test
  void forgettingAFactTakesTheCuesOfOtherMessagesThatMentionIt() {
    try (Engram memory = settings().notesOnHistory(1, 0).build()) {
      live(memory, ANN);
      assertServe(memory, ANN);

      memory.forget(ANN, memory.facts(ANN).get("location").orElseThrow().id());

      assertThat(stored(memory)).doesNotContain("Leeds");
      assertThat(memory.recall(ANN, "What did I say about the landlord?").asPrompt())
          .contains(LEASE, CZECH);
    }
  }

  @Test
  void noneAreStoredForAMessageThatWasErasedWhileItWasRead() {
    try (Engram memory = settings().build()) {
      Turn turn = memory.record(ANN, HOME, "Noted.");
      scribe.failsOn =
          batch -> {
            turn.retract();
            return false;
          };
      memory.flush();

      assertThat(scribe.inputs).hasSize(1);
      assertThat(stored(memory)).doesNotContain(CUE, "Leeds");
    }
  }

  @Test
  void aReplyIsBounded() throws IOException {
    String[] cues =
        Stream.iterate(0, n -> n + 1).limit(50).map(n -> "cue" + n).toArray(String[]::new);
    cues[0] = "x".repeat(201);
    cues[1] = "my password is hunter2hunter2";
    String endless = "and so on ".repeat(61);
    scribe.note("I paint.", cues);
    scribe.note(endless, "too long");
    try (Engram memory = settings().build()) {
      memory.record(ANN, "I paint. " + endless, "Noted.");
      memory.flush();

      assertThat(exportOf(memory))
          .contains("cue6")
          .doesNotContain("cue7", "xxx", "hunter2", "too long");
    }
  }

  @Test
  void anEditedExportKeepsNoNotesOnWordsThatItLacksAndRefusesOversizedOnes() throws IOException {
    String export;
    try (Engram memory = settings().build()) {
      live(memory, ANN);
      export = exportOf(memory);
    }
    try (Engram memory = Scribe.withoutModel().build()) {
      String edited = export.replace("\"text\":\"" + HOME, "\"text\":\"Hello.");
      memory.importFrom(new ByteArrayInputStream(edited.getBytes(UTF_8)));
      assertThat(exportOf(memory)).doesNotContain(CUE, HOME).contains("Is Leeds far");

      byte[] oversized = export.replace(CUE, "x".repeat(201)).getBytes(UTF_8);
      assertThatIllegalArgumentException()
          .isThrownBy(() -> memory.importFrom(new ByteArrayInputStream(oversized)))
          .withMessageContainingAll("Line", "cue", "200");
    }
  }

  private EngramBuilder settings() {
    return scribe.settings().clock(clock);
  }

  /** Says three things a day apart, and returns the first turn. */
  private Turn live(Engram memory, MemoryScope owner) {
    Turn first = memory.record(owner.conversation("a"), HOME, "Noted.");
    clock.advance(Duration.ofDays(1));
    memory.record(owner.conversation("b"), LEASE, "Noted.");
    clock.advance(Duration.ofDays(1));
    memory.record(owner.conversation("c"), CZECH, "Noted.");
    memory.flush();
    scribe.inputs.clear();
    return first;
  }

  private void assertServe(Engram memory, MemoryScope owner) {
    memory.recall(owner, "Hello");
    memory.flush();
    assertThat(memory.recall(owner, CUE).asPrompt())
        .containsSubsequence(List.of(CZECH, HOME, LEASE));
    assertThat(scribe.inputs).isEmpty();
  }

  private static String exportOf(Engram memory) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    memory.exportTo(ANN, out);
    return out.toString(UTF_8);
  }

  /** Returns all of Ann's bytes, and checks that no vectors are left of what is gone. */
  private static String stored(Engram memory) {
    Store store = Internals.storeOf(memory);
    String journal = Names.journal(ANN);
    assertThat(store.blobKeys(journal))
        .filteredOn(Names::isVectorBlob)
        .allMatch(
            key ->
                Internals.cacheOf(memory).read(ANN, state -> state.holds(Names.serialOfBlob(key))));
    return store.read(journal, 1, 10_000).stream()
        .map(bytes -> new String(bytes, ISO_8859_1))
        .collect(Collectors.joining("\n"));
  }
}
