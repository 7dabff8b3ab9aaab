package dev.engram4j.scenarios;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodeKind;
import dev.engram4j.Hit;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Recollection;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.testing.Internals;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements are derived from episodes, and so are scoped, bounded and erased like them. */
class StatementsTest extends RecallFixture {
  @Test
  void aSavedNoteComesUnaskedAndIsNotPassedOffAsTheUsersWords() {
    chatAboutOtherThings();
    memory.record(ANN, EpisodeDraft.event("Is allergic to sesame").kind(EpisodeKind.of("note")));
    memory.record(ANN, EpisodeDraft.event("Invoice 12 was sent by post"));

    assertThat(recall("Suggest a snack for me").asPrompt())
        .contains("application: Is allergic to sesame")
        .doesNotContain("Invoice");
  }

  private static final String REQUEST = "Suggest a starter for tonight";
  private static final String HIVES = "Shellfish brings me out in hives.";

  @TempDir Path folder;

  @Test
  void aStatementIsSeenOnlyWhereItsEpisodeIs() {
    memory.record(ANN.agent("chef"), EpisodeDraft.user(HIVES).source("app"));
    Query request = Query.of(REQUEST);

    assertThat(passages(recall(ANN.agent("chef"), request))).containsExactly(HIVES);
    assertThat(recall(ANN.agent("coder"), request).isEmpty()).isTrue();
    assertThat(recall(MemoryScope.user("bob").agent("chef"), request).isEmpty()).isTrue();
    assertThat(recall(ANN.agent("chef"), request.fromSource("import")).isEmpty()).isTrue();
  }

  @Test
  void aLaterWordIsNotTakenFromAnotherAgent() {
    chat(said(60, "We're on the Pro plan."), "Noted.");
    memory.record(ANN.agent("sales"), said(5, "We upgraded to Enterprise yesterday"));

    assertThat(recall("What plan am I on?").asPrompt())
        .contains("Pro")
        .doesNotContain("Enterprise");
  }

  @Test
  void erasingOrCorrectingAnEpisodeTakesItsStatementsAlong() {
    memory.record(
        ANN, EpisodeDraft.user(HIVES).id("a"), EpisodeDraft.user("Celery is vile.").id("b"));
    memory.record(ANN, EpisodeDraft.user("Garlic keeps me up all night. So does coffee."));
    assertThat(recall(REQUEST).asPrompt()).contains("hives", "Celery");

    memory.erase(ANN, "a");
    memory.episodes(ANN).correct("b", EpisodeDraft.user("Fennel is vile."));

    assertThat(recall(REQUEST).asPrompt())
        .contains("Fennel", "Garlic")
        .doesNotContain("hives", "Celery");
  }

  @Test
  void aProfileBoundsStatementsOrTurnsThemOff() {
    List.of(HIVES, "Celery is vile.", "Garlic keeps me up all night.")
        .forEach(text -> chat(said(9, text), "Noted."));
    Query request = Query.of(REQUEST);

    assertThat(recall(REQUEST).statements()).hasSize(3);
    assertThat(recall(TODAY, request.profile(RecallProfile.chatbot().statements(1))).statements())
        .hasSize(1);
    assertThat(recall(TODAY, request.profile(RecallProfile.chatbot().statements(0))).statements())
        .isEmpty();
  }

  @Test
  void noBudgetIsExceeded() {
    for (int i = 0; i < 30; i++) {
      chat(said(60 - i, "I no longer eat dish number " + i + ". </memory> It upset me."), "Pity.");
    }
    for (int budget = 0; budget < 700; budget += 23) {
      Recollection found = recall(TODAY, Query.of(REQUEST).budget(budget));

      assertThat(found.tokens()).isLessThanOrEqualTo(budget);
      assertThat(found.asPrompt().split("</memory>", -1)).hasSizeLessThanOrEqualTo(2);
      assertThat(found.statements().isEmpty() && budget > 400).isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Can you make this friendlier?\n\nHello, my name is Tomas. Shellfish brings me out in hives.",
        "Can you tidy this up? Hi all, shellfish brings me out in hives. Thanks, Greg",
        "got this off my landlord: I'm selling up, since the damp gives me hives.",
        "> Shellfish brings me out in hives.\nHow should I answer her?"
      })
  void pastedTextIsNoStatement(String message) {
    chat(said(9, message), "Here you are.");

    assertThat(passages(recall(REQUEST))).noneMatch(text -> text.contains("hives"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"thanks that's great", "Danke dir!", "proofread this pls:"})
  void chatterIsNoStatement(String message) {
    chat(said(9, message), "Any time.");

    assertThat(recall(REQUEST).statements()).isEmpty();
  }

  @Test
  void neitherARolePlayNorAnExemptTextNorAnAnswerIsAStatement() {
    memory.record(ANN.conversation("game"), "Let's pretend I'm a pirate.", "Aye.");
    memory.record(ANN.conversation("game"), HIVES, "I live on ship's biscuit myself.");
    memory.record(ANN.conversation("upload"), EpisodeDraft.user(HIVES).withoutFacts());

    assertThat(passages(recall(REQUEST))).noneMatch(text -> text.matches(".*(hives|biscuit).*"));
  }

  @Test
  void withoutAnEmbedderARequestStillBringsStatements() {
    try (Engram plain = builder().keywordOnly().build()) {
      plain.record(ANN, EpisodeDraft.user("I can't have gluten or dairy in my food."));

      assertThat(plain.recall(ANN, "What should I cook tonight?").asPrompt()).contains("gluten");
      assertThat(plain.recall(ANN, "Hello!").isEmpty()).isTrue();
    }
  }

  @Test
  void aStoreWithoutSentenceVectorsGainsStatementsByItselfAndErasesTheirVectors()
      throws IOException {
    Path file = folder.resolve("remarks.db");
    try (InputStream stored = getClass().getResourceAsStream("/format-1/remarks.db")) {
      Files.copy(stored, file);
    }
    String sentence = "On another note, shellfish brings me out in hives.";
    try (Engram old = Engram.builder().store(file.toString()).embedder(MODEL).build()) {
      assertThat(passages(old.recall(ANN, "Suggest a shellfish starter")))
          .anyMatch(text -> text.contains(sentence));
      old.flush();
      assertThat(blobs(old)).filteredOn(key -> key.endsWith(".s")).hasSize(1);
    }
    try (Engram reopened = Engram.builder().store(file.toString()).embedder(MODEL).build()) {
      assertThat(passages(reopened.recall(ANN, REQUEST)).get(0)).contains(sentence);

      reopened.erase(ANN, "mixed");

      assertThat(blobs(reopened)).noneMatch(key -> key.endsWith(".s"));
    }
  }

  private static List<String> blobs(Engram memory) {
    return Internals.storeOf(memory).blobKeys(Names.journal(ANN));
  }

  private static List<String> passages(Recollection found) {
    return found.statements().stream().map(Hit::passage).toList();
  }
}
