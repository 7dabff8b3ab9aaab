package dev.engram4j.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Named.named;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportHistoryTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void createCli() {
    cli = new Cli(folder);
  }

  /** Returns a line of ann's, with more fields, if any, written with single quotes. */
  private static String line(String role, String text, String more) {
    return "{'user':'ann','conversation':'c','role':'%s','text':'%s'%s}\n"
        .formatted(role, text, more.isEmpty() ? "" : "," + more)
        .replace('\'', '"');
  }

  static Stream<Named<byte[]>> waysToSave() throws IOException {
    String clean = Cli.sample("history.jsonl");
    var gzipped = new ByteArrayOutputStream();
    try (var out = new GZIPOutputStream(gzipped)) {
      out.write(clean.getBytes(UTF_8));
    }
    return Stream.of(
        named("clean", clean.getBytes(UTF_8)),
        named("byte-order mark", ("\uFEFF" + clean).getBytes(UTF_8)),
        named("CRLF and blank lines", ("\n" + clean).replace("\n", "\r\n \r\n").getBytes(UTF_8)),
        named("UTF-16 with a mark", ("\uFEFF" + clean).getBytes(UTF_16LE)),
        named("big-endian UTF-16 with a mark", ("\uFEFF" + clean).getBytes(UTF_16BE)),
        named("gzip", gzipped.toByteArray()),
        named("an array", ("[" + clean.strip().replace("\n", ",\n") + "]").getBytes(UTF_8)),
        named("indented", clean.replace(", \"", ",\n  \"").getBytes(UTF_8)),
        named(
            "other letter case",
            clean.replace("\"user\"", "\"User\"").replace("\"text\"", "\"TEXT\"").getBytes(UTF_8)),
        named(
            "other dates",
            clean.replace("2025-03-14T18:00:00Z", "14 Mar 2025 6pm").getBytes(UTF_8)));
  }

  @ParameterizedTest
  @MethodSource("waysToSave")
  void aFileGivesTheSameEpisodesHoweverItWasSaved(byte[] content) throws IOException {
    Cli.Result result = cli.run("import", cli.file("history", content)).succeeded();

    assertThat(result.out()).isEqualTo("Imported 4 messages for 2 owners.\n");
    assertThat(result.err()).contains("[########################] 100%");
    assertThat(cli.episodes(ANN))
        .extracting(EpisodicEntry::id, EpisodicEntry::role, e -> "" + e.time(), EpisodicEntry::text)
        .containsExactly(
            tuple("m1", Role.USER, "2025-03-03T09:15:00Z", "I'm allergic to peanuts."),
            tuple("m2", Role.ASSISTANT, "2025-03-03T09:15:20Z", "Noted, no peanuts."),
            tuple(
                "m3",
                Role.USER,
                "2025-03-14T18:00:00Z",
                "The kayak from the café in Malmö is green."));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aHugeLineIsRefusedByItsNumberAndTheLimitAndTheNextIsRead(int linesBefore) {
    String history =
        line("user", "before", "").repeat(linesBefore)
            + line("user", "x".repeat(50_000_000), "")
            + line("user", "after", "");

    Cli.Result result = cli.pipe(history, "import", "-");

    assertThat(result.status()).isNotZero();
    assertThat(result.out() + result.err())
        .containsIgnoringCase("line " + (linesBefore + 1))
        .contains("limit of 20,000,000");
    assertThat(cli.episodes(ANN))
        .extracting(EpisodicEntry::text)
        .hasSize(linesBefore + 1)
        .endsWith("after");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\""})
  void soIsAHugeRowOfCsv(String quote) {
    String rows =
        "user,text,role\nann,before,user\nann,%s%s%1$s,user\nann,after,user\n"
            .formatted(quote, "x".repeat(50_000_000));

    Cli.Result result = cli.pipe(rows, "import", "-");

    assertThat(result.out() + result.err())
        .containsIgnoringCase("line 3")
        .contains("limit of 20,000,000");
    assertThat(cli.episodes(ANN))
        .extracting(EpisodicEntry::text)
        .containsExactly("before", "after");
  }

  @Test
  void messagesWithoutIdsAreKeptWhenRepeatedAndNotDoubledByASecondRun() {
    String history = line("user", "yes", "").repeat(3);

    cli.pipe(history, "import", "-").succeeded();
    Cli.Result again = cli.pipe(history + line("user", "no", ""), "import", "-").succeeded();

    assertThat(again.out()).contains("Imported 1 message", "Skipped 3 messages already");
    assertThat(cli.episodes(ANN))
        .map(EpisodicEntry::text)
        .containsExactly("yes", "yes", "yes", "no");
  }

  @Test
  void differentMessagesThatShareAnIdAreAllKeptOnce() {
    String history =
        line("user", "first", "'id':1")
            + line("user", "second", "'id':1")
            + line("user", "an agent", "'id':2,'agent':'coder'")
            + line("user", "no agent", "'id':2");

    assertThat(cli.pipe(history, "import", "-").out()).contains("new id to 2 messages");
    assertThat(cli.pipe(history, "import", "-").out()).contains("Imported 0", "Skipped 4");
    assertThat(cli.episodes(ANN.agent("coder")))
        .extracting(EpisodicEntry::text, episode -> episode.metadata().get("original_id"))
        .containsExactly(
            tuple("first", null),
            tuple("second", "1"),
            tuple("an agent", null),
            tuple("no agent", "2"));
  }

  @Test
  void aMessageWhoseSecretWasRedactedIsNotImportedAgain() {
    String history = line("user", "Log in at https://ann:tr0ub4dor@example.org", "'id':'m1'");

    cli.pipe(history, "import", "-").succeeded();
    cli.pipe(history, "import", "-").succeeded();

    assertThat(cli.episodes(ANN))
        .map(EpisodicEntry::text)
        .singleElement()
        .asString()
        .doesNotContain("tr0ub4dor");
  }

  @Test
  void aLongConversationKeepsItsOrderAndEachExchangeIsOneTurn() {
    String history =
        IntStream.range(0, 600)
            .mapToObj(i -> line("user", "Q" + i, "") + line("assistant", "A" + i, ""))
            .collect(joining());

    assertThat(cli.pipe(history, "import", "-").succeeded().out()).contains("1,200 messages");

    List<EpisodicEntry> stored = cli.episodes(ANN);
    for (int i = 0; i < 600; i++) {
      EpisodicEntry question = stored.get(2 * i);
      assertThat(question.text()).isEqualTo("Q" + i);
      assertThat(stored.get(2 * i + 1).turnId()).isEqualTo(question.turnId());
    }
    assertThat(stored.stream().map(EpisodicEntry::turnId).distinct()).hasSize(600);
  }

  @Test
  void faultyLinesAreNamedAndTheOthersImported() throws IOException {
    String history =
        line("user", "one", "")
            + "{\"user\": \"ann\", \"te\n"
            + line("wizard", "two", "")
            + line("user", "three", "'time':'01/02/2025'")
            + line("user", "x".repeat(1_000_001), "")
            + "{\"role\": \"user\", \"text\": \"whose?\"}\n"
            + line("user", "four", "");

    Cli.Result result = cli.run("import", cli.file("h.jsonl", history));

    assertThat(result.status()).isOne();
    assertThat(result.err())
        .contains("h.jsonl, line 2: The JSON is cut short")
        .contains("line 3: The role \"wizard\"")
        .contains("line 4: \"01/02/2025\" could have the day or the month first")
        .containsPattern("line 5: .* the limit is 1,000,000")
        .contains("line 6: It names no user");
    assertThat(result.out()).contains("Imported 2 messages", "Skipped 5 records with a fault");
  }

  @Test
  void optionsSettleTheZoneAndTheOrderOfADate() {
    String history = line("user", "hello", "'time':'01/02/2025 00:30'");

    cli.pipe(history, "import", "-", "--date-order", "dmy", "--zone", "+09:00").succeeded();

    assertThat(cli.episodes(ANN))
        .extracting(EpisodicEntry::time, EpisodicEntry::zone)
        .containsExactly(tuple(Instant.parse("2025-01-31T15:30:00Z"), ZoneOffset.ofHours(9)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16LE", "UTF-16BE"})
  void anotherEncodingWithoutAMarkIsRefusedUntilItIsNamed(String encoding) throws IOException {
    String file = cli.file("h.jsonl", Cli.sample("history.jsonl").getBytes(encoding));

    assertThat(cli.run("import", file).err()).contains("h.jsonl: This is not UTF-8", "--encoding");
    assertThat(cli.episodes(ANN)).isEmpty();
    cli.run("import", file, "--encoding", encoding).succeeded();
    assertThat(cli.episodes(ANN)).hasSize(3).last().matches(e -> e.text().contains("Malmö"));
  }

  @Test
  void asciiInUtf16WithoutAMarkIsRefusedAsAnEncodingAndNotAsAFormat() throws IOException {
    String file = cli.file("h.jsonl", line("user", "one", "").getBytes(UTF_16LE));

    assertThat(cli.run("import", file).err()).contains("This is not UTF-8", "--encoding UTF-16LE");
  }

  @Test
  void aBadByteFarIntoAFileIsNeverStoredAndASecondRunAddsTheRest() throws IOException {
    String history = line("user", "x".repeat(1_000), "").repeat(100) + line("user", "Malmö", "");
    String file = cli.file("h.jsonl", history.getBytes(ISO_8859_1));

    assertThat(cli.run("import", file).err()).contains("This is not UTF-8");
    cli.run("import", file, "--encoding", "windows-1252").succeeded();

    assertThat(cli.episodes(ANN)).hasSize(101).last().matches(e -> e.text().equals("Malmö"));
  }

  @Test
  void aGivenOwnerTakesEverythingWithAWarningIfTheFileNamesSeveral() throws IOException {
    Cli.Result result = cli.pipe(Cli.sample("history.jsonl"), "import", "-", "--user", "@eve");

    assertThat(result.err()).contains("names 2 users");
    assertThat(cli.episodes(MemoryScope.user("@eve"))).hasSize(4);
  }

  @Test
  void ownersThatLookAlikeStayApartWithAWarning() {
    String history = line("user", "one", "") + line("user", "two", "").replace("ann", "Ann");

    assertThat(cli.pipe(history, "import", "-").succeeded().err())
        .contains("\"Ann\" and \"ann\" look alike");
    assertThat(cli.episodes(ANN)).hasSize(1);
  }

  @Test
  void anEmptyFileIsAFailure() {
    Cli.Result result = cli.pipe(" \n", "import", "-");

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("It is empty.");
  }

  @Test
  void aMissingFileFailsBeforeAnythingIsWritten() throws IOException {
    String present = cli.file("h.jsonl", Cli.sample("history.jsonl"));

    Cli.Result result = cli.run("import", present, folder.resolve("absent.jsonl").toString());

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("There is no file", "absent.jsonl");
    assertThat(Path.of(cli.store())).doesNotExist();
  }

  @Test
  void anUnknownFormatIsRefusedWithTheKnownOnes() {
    for (String content : List.of("Dear diary,\n", "{\"colour\": \"red\"}")) {
      Cli.Result result = cli.pipe(content, "import", "-");

      assertThat(result.status()).isOne();
      assertThat(result.err()).contains("not known", "ChatGPT");
    }
  }
}
