package dev.engram4j.internal.admin;

import static dev.engram4j.internal.admin.Lives.LINKED_WINDOW;
import static dev.engram4j.internal.admin.Lives.counts;
import static dev.engram4j.internal.admin.Lives.export;
import static dev.engram4j.internal.admin.Lives.stream;
import static dev.engram4j.internal.admin.Lives.window;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.Tally;
import dev.engram4j.testing.TestStore;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportTest {
  private static final MemoryScope ANN = MemoryScope.user("ann").tenant("acme");

  private final Engram origin = Lives.builder().build();
  private final Engram other = Lives.builder().build();
  private String exported;

  @BeforeEach
  void live() throws IOException {
    Lives.live(origin, ANN);
    exported = export(origin, ANN);
  }

  @AfterEach
  void close() {
    origin.close();
    other.close();
  }

  @ParameterizedTest
  @EnumSource
  void anExportRestoredToAnotherKindOfStoreExportsTheSameAgain(TestStore kind, @TempDir Path folder)
      throws IOException {
    String location = kind.freshLocation(folder);
    try (Engram memory = Lives.builder().store(location).build()) {
      assertThat(counts(memory.importFrom(stream(exported))))
          .isEqualTo(counts(origin.exportTo(ANN, OutputStream.nullOutputStream())));
    }
    try (Engram memory = Lives.builder().store(location).build()) {
      assertThat(export(memory, ANN)).isEqualTo(exported).contains("\"recalls\":1");

      SemanticFact email = memory.facts(ANN).get("email").orElseThrow();
      assertThat(memory.facts(ANN).history("email"))
          .extracting(SemanticFact::value)
          .containsExactly("a@example.org", "b@example.org");
      assertThat(memory.facts(ANN).lineage(email.id()))
          .extracting(EpisodicEntry::text)
          .containsExactly("Actually my email is b@example.org.");
      assertThat(memory.facts(ANN).get("team").orElseThrow().isPinned()).isTrue();
      assertThat(memory.episodes(ANN.agent("planner")).byId("booking").orElseThrow())
          .usingRecursiveComparison()
          .ignoringFields("serial", "place")
          .isEqualTo(origin.episodes(ANN.agent("planner")).byId("booking").orElseThrow());
      assertThat(window(memory, ANN.agent("planner").conversation("run")))
          .containsExactly("Book it", null, "done");
      assertThat(window(memory, LINKED_WINDOW)).containsExactly("From the web");
    }
  }

  @Test
  void aFileOfTheFirstFormatVersionIsReadAndWrittenAlike() throws IOException {
    String file =
        """
        {"engram4j":1,"ownerKind":"user","owner":"bo"}
        {"type":"episode","id":"e1","turn":"t1","conversation":"c","time":"2026-01-31T09:30:00Z",\
        "zone":"Z","role":"user","kind":"message","text":"Call me Bo.","importance":0.9}
        {"type":"fact","id":"f1","conversation":"c","time":"2026-01-31T09:30:00Z","action":"put",\
        "subject":"user","key":"name","value":"Bo","text":"The user is Bo.","origin":"stated",\
        "confidence":0.8,"importance":0.9,"pinned":true,"validFrom":"2026-01-31T09:30:00Z",\
        "recordedAt":"2026-01-31T09:30:01Z","episode":"e1"}
        {"type":"window","conversation":"c","messages":[{"role":"user","turn":"t1","text":"Hi"}]}
        {"type":"end"}
        """;

    assertThat(counts(other.importFrom(stream(file)))).containsExactly(1, 1, 1);
    assertThat(export(other, MemoryScope.user("bo"))).isEqualTo(file);
  }

  @Test
  void importingAgainAddsNothingAndUndoesNoLaterChat() throws IOException {
    other.importFrom(stream(exported));
    Lives.chat(other, ANN.conversation("monday"), "t9", "One more thing.", "Go on.");
    String before = export(other, ANN);

    assertThat(counts(other.importFrom(stream(exported)))).containsExactly(0, 0, 0);
    assertThat(export(other, ANN)).isEqualTo(before);
  }

  @Test
  void restoredMemoriesCanBeRecalledRetractedAndErased() throws IOException {
    other.importFrom(stream(exported));

    assertThat(other.recall(ANN, "kayak").asPrompt()).contains("paddling a kayak");
    other.episodes(ANN).turn("t2").orElseThrow().retract();
    assertThat(other.facts(ANN).get("email").orElseThrow().value()).isEqualTo("a@example.org");
    assertThat(window(other, ANN.conversation("monday"))).hasSize(2);
    other.eraseOwner(ANN);
    assertThat(window(other, LINKED_WINDOW)).isEmpty();
  }

  @Test
  void anImportToAGivenOwnerNeitherWritesNorLinksAnyOther() throws IOException {
    MemoryScope bo = MemoryScope.user("bo");
    Lives.chat(other, LINKED_WINDOW, "t", "A stranger's question", "A stranger's answer");

    other.importFrom(stream(exported), bo);

    assertThat(other.episodes(ANN).count()).isZero();
    assertThat(window(other, bo.conversation("web"))).containsExactly("From the web");
    assertThat(export(other, bo)).contains("kayak").doesNotContain("stranger", "keptAt", "acme");
    other.eraseOwner(bo);
    assertThat(window(other, LINKED_WINDOW)).hasSize(2);
  }

  @Test
  void aLongTurnStaysOneTurnAcrossCommitsAndAcrossAnImportThatWasCutShort() throws IOException {
    MemoryScope bo = MemoryScope.user("bo");
    origin.record(bo, IntStream.range(0, 900).mapToObj(i -> EpisodeDraft.event("n" + i)).toList());
    String whole = export(origin, bo);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> other.importFrom(stream(whole.substring(0, whole.indexOf("\"n700\"")))))
        .withMessageContainingAll("Line 702 ", "stops in the middle");
    assertThat(other.episodes(bo).count()).isEqualTo(700);
    assertThat(other.importFrom(stream(whole)).episodes()).isEqualTo(200);
    assertThat(export(other, bo)).isEqualTo(whole);
  }

  @Test
  void anExportThatLostItsLastLinesIsNotTakenForWhole() {
    String cut = exported.substring(0, exported.indexOf("{\"type\":\"window\""));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> other.importFrom(stream(cut)))
        .withMessageContaining("before its end mark");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "engram4j":1    | "engram4j":2     | Line 1 | format version 2
          "engram4j":1    | "other":1        | Line 1 | not the start
          "role":"user"   | "role":"wizard"  | Line 2 | "role" must be one of user, assistant
          "time":"        | "time":"noon     | Line 2 | "time" must be a time
          "zone":"Z"      | "zone":"Mars"    | Line 2 | "zone" must be a zone
          "turn":"t1",    | ''               | Line 2 | "turn" is missing
          "importance":   | "importance":-   | Line 2 | from 0 to 1
          "type":"fact"   | "type":"dream"   | Line 3 | "type" must be one of
          "text":"Noted." | "text":Noted     | Line 4 | not valid JSON
          "text":"Noted." | "text":["Noted"] | Line 4 | "text" must be text
          """)
  void aBadLineIsNamedWithItsCauseAndNotQuoted(String good, String bad, String line, String cause) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> other.importFrom(stream(exported.replace(good, bad))))
        .withMessageContainingAll(line + " ", cause)
        .withMessageNotContainingAny("Noted", "example.org");
  }

  @Test
  void anEmptyStreamIsNoExport() {
    assertThatIllegalArgumentException().isThrownBy(() -> other.importFrom(stream("")));
  }

  @Test
  void anEndlessLineIsRefused() {
    InputStream endless =
        new InputStream() {
          @Override
          public int read() {
            return ' ';
          }

          @Override
          public int read(byte[] buffer, int offset, int length) {
            Arrays.fill(buffer, offset, offset + length, (byte) ' ');
            return length;
          }
        };

    assertThatIllegalArgumentException()
        .isThrownBy(() -> other.importFrom(new SequenceInputStream(stream("{\"a\":"), endless)))
        .withMessageContaining("the limit is");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileThatAnEditorSavedReadsTheSame(String encoding) throws IOException {
    String saved = "\uFEFF" + exported.replace("\n", "\r\n\r\n");

    other.importFrom(new ByteArrayInputStream(saved.getBytes(Charset.forName(encoding))));

    assertThat(export(other, ANN)).isEqualTo(exported);
  }

  @Test
  void exportsOfSeveralOwnersCanShareAStream() throws IOException {
    MemoryScope team = MemoryScope.shared("team");
    origin.record(team, EpisodeDraft.event("Release day"));

    other.importFrom(stream(exported + export(origin, team)));

    assertThat(export(other, ANN)).isEqualTo(exported);
    assertThat(other.episodes(team).count()).isOne();
  }

  @Test
  void secretsThatTheOriginKeptAreRedactedOnTheWayIn() throws IOException {
    try (Engram careless = Lives.builder().redactSecrets(false).build()) {
      careless.record(ANN, EpisodeDraft.user("My password is hunter2").metadata("pwd", "hunter2"));
      careless.facts(ANN).put("password", "hunter2");
      other.importFrom(stream(export(careless, ANN)));
    }

    assertThat(export(other, ANN)).contains("[redacted]").doesNotContain("hunter2");
  }

  @Test
  void anOwnerWithNothingExportsAHeaderAndAnEndMark() throws IOException {
    Tally nothing = other.importFrom(stream(export(origin, MemoryScope.user("nobody"))));

    assertThat(counts(nothing)).isEqualTo(List.of(0, 0, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> export(origin, ANN.agent("planner")));
  }
}
