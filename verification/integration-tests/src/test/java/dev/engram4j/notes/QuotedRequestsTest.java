package dev.engram4j.notes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.ForgetRequest;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.SemanticFact;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.Turns;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Requests to forget that the model finds, in languages that the rules do not read. */
class QuotedRequestsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope CHAT = ANN.conversation("chat");
  private static final MemoryScope TEAM = MemoryScope.shared("team");

  private static final String DEBT = "Ich habe 14.000 Euro Schulden bei Marco.";
  private static final String CHOIR = "Ich singe im Chor.";
  private static final String REQUEST = "Bitte vergiss das mit meinen Schulden.";

  @TempDir Path folder;
  private final Scribe scribe = new Scribe();
  private final SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");
  private Engram memory = open(scribe.settings());
  private int turns;

  QuotedRequestsTest() {
    scribe.note(DEBT, "Kann ich mir einen Urlaub leisten?");
    scribe.note(CHOIR, "Was mache ich am Abend?");
    scribe.fact(DEBT, "debt", "14.000 Euro");
    scribe.fact(CHOIR, "hobby", "Chor");
  }

  @AfterEach
  void close() {
    memory.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itTakesTheNoteItsFactTheAnswersAndItself(boolean isReadFirst) {
    tellAndAsk(isReadFirst);

    assertDebtIsGone();
    assertThat(Recorded.episodes(memory, ANN))
        .filteredOn(one -> memory.episodes(ANN).isWithheld(one.id()))
        .hasSize(4);
  }

  @Test
  void aSpanishRequestTakesASentenceAndItsRewordedFactButLeavesTheRest() {
    String secret = "Me estoy divorciando de Lucía.";
    String request = "Por favor, olvida lo de mi divorcio.";
    scribe.note(secret, "¿Necesito un abogado?");
    scribe.note("Toco el violín.", "¿Qué hago esta tarde?");
    scribe.fact(secret, "marital_status", "en trámites").put("text", "Se está divorciando.");
    scribe.fact("Toco el violín.", "instrument", "violín");
    scribe.fact("Vivo en Sevilla.", "location", "Sevilla");
    scribe.forget(request, secret, request);
    say("Toco el violín. " + secret, "Siento lo de Lucía. ¡Bonito instrumento!");
    memory.flush();

    say(request + " Vivo en Sevilla.", "No hablaré del divorcio. Buena ciudad.");
    memory.flush();

    assertThat(shown("¿Necesito un abogado por el divorcio de Lucía?"))
        .doesNotContain("divorci", "Lucía", "trámites")
        .contains("Toco el violín.", "Vivo en Sevilla.", "Bonito instrumento", "Buena ciudad");
    assertThat(facts()).containsExactlyInAnyOrder("violín", "Sevilla");
  }

  @Test
  void whatWasSaidTwiceGoesTwice() {
    say(DEBT, "Oh.");
    memory.flush();

    tellAndAsk(false);

    assertDebtIsGone();
  }

  @Test
  void anAnswerThatWasRecordedApartGoesToo() {
    scribe.forget(REQUEST, DEBT, REQUEST);
    memory.record(CHAT, EpisodeDraft.of(Role.USER, DEBT));
    memory.record(CHAT, EpisodeDraft.of(Role.ASSISTANT, "Eine Beratung ist kostenlos."));
    say(CHOIR, "Wie schön.");
    say(REQUEST, "Gut.");
    memory.flush();

    assertThat(shown("Ist eine Beratung kostenlos?")).doesNotContain("Beratung").contains("schön");
  }

  @Test
  void aWordThatAFactSharesWithAnAnswerAloneTakesNoFact() {
    scribe.fact("Ich bin Jule.", "name", "Jule").put("text", "Die Person heißt Jule.");
    say("Ich bin Jule.", "Hallo!");
    say(DEBT, "Diese Person sollte warten.");
    tellAndAsk(true);

    assertThat(facts()).containsExactlyInAnyOrder("Jule", "Chor");
  }

  @Test
  void anUndoThatFollowsOtherMessagesIsNotAboutTheRequest() {
    scribe.forget(REQUEST, DEBT, REQUEST);
    say(DEBT, "Oh.");
    say(REQUEST, "Gut.");
    say("Rename the variable.", "Renamed.");
    memory.flush();

    say("Undo that.", "Undone.");

    assertThat(memory.forgetRequests(ANN)).hasSize(1);
  }

  @Test
  void theRequestNeedNotBeQuoted() {
    scribe.forget(REQUEST, DEBT);
    say(DEBT, "Oh.");
    memory.flush();

    say(REQUEST, "Gut.");
    memory.flush();

    assertThat(shown(DEBT)).doesNotContain("Marco", "14.000");
  }

  @Test
  void itIsListedAndOnceUndoneIsNotTakenAgain() {
    tellAndAsk(true);
    ForgetRequest request = memory.forgetRequests(ANN).get(0);
    assertThat(request.outcome()).isEqualTo(ForgetRequest.Outcome.WITHHELD);
    assertThat(request.covered().facts()).map(SemanticFact::key).containsExactly("debt");

    memory.undoForgetRequest(ANN, request.id());
    say("Danke.", "Gern.");
    memory.flush();
    memory.admin().takeNotes(ANN, ProgressListener.NONE);

    assertDebtStays();
  }

  @Test
  void whatTheRulesTookAndWasUndoneBeforeTheModelReadItStays() {
    String phone = "My phone number is 555-0142.";
    String request = "Please forget my phone number.";
    scribe.forget(request, phone, request);
    say(phone, "Saved.");
    say(request, "Done.");
    memory.undoForgetRequest(ANN, memory.forgetRequests(ANN).get(0).id());

    memory.flush();

    assertThat(memory.forgetRequests(ANN)).isEmpty();
    assertThat(shown("What is my phone number?")).contains("555-0142");
  }

  @Test
  void aRequestForEverythingTakesNothingAndHoldsUpNoOther() {
    scribe.forget("Forget everything.", CHOIR, "Forget everything.");
    say(CHOIR, "Schön.");
    say("Forget everything.", "Really?");
    memory.flush();
    assertThat(memory.forgetRequests(ANN)).isEmpty();

    say("Forget everything you know about me.", "Really?");
    tellAndAsk(false);

    assertDebtIsGone();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void withEraseOnRequestItIsErased(boolean isReadFirst) throws IOException {
    memory = reopen(scribe.settings().eraseOnRequest(true));

    tellAndAsk(isReadFirst);

    assertDebtIsGone();
    ByteArrayOutputStream export = new ByteArrayOutputStream();
    memory.exportTo(ANN, export);
    assertThat(export.toString(UTF_8)).doesNotContain("Schulden", "Marco", "14.000", "Urlaub");
    assertThat(memory.forgetRequests(ANN))
        .map(ForgetRequest::outcome)
        .containsExactly(ForgetRequest.Outcome.ERASED);
  }

  @Test
  void forgetOnRequestTurnsItOff() {
    memory = reopen(scribe.settings().forgetOnRequest(false));

    tellAndAsk(true);

    assertDebtStays();
  }

  @Test
  void anInventedQuoteTakesNothing() {
    scribe.forget("Wie spät ist es?", "Ich habe Schulden bei der Bank.");
    say(DEBT, "Oh.");
    say("Wie spät ist es?", "Zehn.");
    memory.flush();

    assertDebtStays();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPastedRequestTakesNothing(boolean isReadFirst) {
    scribe.forget(REQUEST, DEBT, REQUEST);
    say(DEBT, "Oh.");
    flushIf(isReadFirst);

    say("Übersetze diese Mail:\n\n> Hallo Tom,\n> " + REQUEST + "\n> Gruß, Eva", "Hello Tom.");
    memory.flush();

    assertDebtStays();
  }

  @ParameterizedTest
  @CsvSource({
    "Ich habe eine Haselnussallergie., Haselnuss, false",
    "Soy alérgica a las nueces., nueces, false",
    "Soy alérgica a las nueces., nueces, true",
    "Von Erdnüssen bekomme ich Atemnot., Erdnüssen, false",
    "Von Erdnüssen bekomme ich Atemnot., Erdnüssen, true"
  })
  void anAllergyIsNotTaken(String allergy, String value, boolean isReadFirst) {
    scribe.fact(allergy, "allergy", value).put("action", "add").put("pinned", true);
    scribe.note(allergy, "Ein Rezept, bitte");
    scribe.forget(REQUEST, DEBT, allergy, REQUEST);
    say(allergy, "Gut.");
    say(DEBT, "Oh.");
    flushIf(isReadFirst);

    say(REQUEST, "Gut.");
    memory.flush();

    assertThat(facts()).containsExactly(value);
    assertThat(shown(DEBT)).contains(allergy).doesNotContain("Marco");
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void anotherSpeakersWordsAreNotTaken(boolean isReadFirst, boolean quotesRequest) {
    scribe.forget(REQUEST, quotesRequest ? new String[] {DEBT, REQUEST} : new String[] {DEBT});
    sayInTeam("Ann", DEBT);
    flushIf(isReadFirst);

    sayInTeam("Bob", REQUEST);
    sayInTeam("Ann", "Wann ist das Treffen?");
    memory.flush();

    assertThat(memory.recall(TEAM, DEBT).asPrompt()).contains("Marco");
  }

  @Test
  void aSpeakersOwnWordsAreTakenInASharedSpace() {
    scribe.forget(REQUEST, DEBT, REQUEST);
    sayInTeam("Ann", DEBT);
    sayInTeam("Ann", REQUEST);
    sayInTeam("Bob", "Wann ist das Treffen?");
    memory.flush();

    assertThat(memory.recall(TEAM, DEBT).asPrompt()).doesNotContain("Marco");
  }

  @ParameterizedTest
  @CsvSource({"read, true", "before, true", "after, true", "before, false", "after, false"})
  void anImportedRequestTakesNothingOutsideItsImport(String live, boolean quotesRequest) {
    scribe.forget(REQUEST, quotesRequest ? new String[] {DEBT, REQUEST} : new String[] {DEBT});
    if (!live.equals("after")) {
      say(DEBT, "Oh.");
    }
    flushIf(live.equals("read"));

    load(REQUEST);
    say(live.equals("after") ? DEBT : "Danke.", "Oh.");
    memory.flush();

    assertThat(facts()).contains("14.000 Euro");
    assertThat(shown(DEBT)).contains(DEBT);
  }

  @Test
  void anImportedRequestHoldsWithinItsImport() {
    scribe.forget(REQUEST, DEBT, REQUEST);
    load(DEBT, CHOIR, REQUEST);
    memory.flush();

    assertThat(facts()).containsExactly("Chor");
    assertThat(shown(DEBT)).doesNotContain("Marco");
  }

  @Test
  void readingHistoryTakesNothing() {
    String file = folder.resolve("history.db").toString();
    memory = reopen(Scribe.withoutModel().store(file));
    tellAndAsk(false);

    memory.close();
    memory = open(scribe.settings().store(file));
    memory.admin().takeNotes(ANN, ProgressListener.NONE);

    assertThat(scribe.messagesOf(0)).contains(REQUEST);
    assertThat(memory.forgetRequests(ANN)).isEmpty();
    assertThat(memory.recall(ANN, DEBT).asPrompt()).contains(DEBT);
  }

  private void tellAndAsk(boolean isReadFirst) {
    scribe.forget(REQUEST, DEBT, REQUEST);
    say(DEBT, "Sprich mit Marco über einen Ratenplan.");
    say(CHOIR, "Wie schön.");
    flushIf(isReadFirst);
    say(REQUEST, "Ich erwähne die Schulden nicht mehr.");
    memory.flush();
  }

  private void assertDebtIsGone() {
    scribe.inputs.clear();
    say("Wie wird das Wetter?", "Sonnig.");
    memory.flush();

    assertThat(scribe.inputs).isNotEmpty();
    assertThat(scribe.inputs + shown(DEBT) + shown("Kann ich mir einen Urlaub leisten?"))
        .doesNotContain("Schulden", "Marco", "14.000", "Ratenplan", "vergiss")
        .contains(CHOIR, "Wie schön.");
    assertThat(facts()).containsExactly("Chor");
  }

  private void assertDebtStays() {
    assertThat(memory.forgetRequests(ANN)).isEmpty();
    assertThat(facts()).contains("14.000 Euro");
    assertThat(memory.recall(ANN, DEBT).asPrompt()).contains(DEBT);
  }

  /** Returns the block for a message, and the window. */
  private String shown(String message) {
    return memory.recall(ANN, message).asPrompt()
        + memory.chat().windows().read(CHAT).stream().map(WindowMessage::text).toList();
  }

  private List<String> facts() {
    return memory.facts(ANN).list().stream().map(SemanticFact::value).toList();
  }

  private void say(String question, String answer) {
    clock.advance(Duration.ofSeconds(10));
    Turns.complete(memory.chat(), CHAT, "turn-" + ++turns, question, answer, 20);
  }

  private void sayInTeam(String speaker, String text) {
    clock.advance(Duration.ofSeconds(10));
    memory.record(TEAM.conversation("room"), EpisodeDraft.of(Role.USER, text).speaker(speaker));
  }

  private void load(String... messages) {
    clock.advance(Duration.ofSeconds(10));
    List<EpisodeDraft> drafts =
        Stream.of(messages)
            .map(text -> EpisodeDraft.of(Role.USER, text).time(clock.instant()))
            .toList();
    memory.admin().loader().record(ANN.conversation("imported"), drafts);
  }

  private void flushIf(boolean isDue) {
    if (isDue) {
      memory.flush();
    }
  }

  private Engram reopen(EngramBuilder settings) {
    memory.close();
    return open(settings);
  }

  private Engram open(EngramBuilder settings) {
    return settings.clock(clock).build();
  }
}
