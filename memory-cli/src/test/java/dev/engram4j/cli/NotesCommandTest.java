package dev.engram4j.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.engram4j.stubs.NotesScript;
import dev.engram4j.stubs.NotesStub;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The history has 25 messages of the user, which make three batches. */
class NotesCommandTest {
  private static final int MESSAGES = 25;

  @AutoClose private final NotesStub stub = new NotesStub();
  private Cli cli;
  private String history;

  @BeforeEach
  void writeHistory(@TempDir Path folder) throws IOException {
    cli = new Cli(folder);
    String line =
        """
        {"user": "ann", "conversation": "c", "role": "user", "time": "2025-03-%02dT09:00:00Z", "text": "%s"}
        """;
    history =
        cli.file(
            "history.jsonl",
            IntStream.rangeClosed(1, MESSAGES)
                .mapToObj(day -> line.formatted(day, said(day)))
                .collect(joining()));
  }

  private static String said(int day) {
    return "Am " + day + ". März war ich schwimmen.";
  }

  private Cli.Result withModel(String... args) {
    Stream<String> model = Stream.of("--model=small", "--model-url=" + stub.url() + "/v1");
    return cli.run(Stream.concat(Stream.of(args), model).toArray(String[]::new));
  }

  private String notes() {
    return NotesScript.notesIn(cli.run("export", "--user=ann").succeeded().out());
  }

  private void assertAllIsNoted() {
    assertThat(notes())
        .contains(IntStream.rangeClosed(1, MESSAGES).mapToObj(NotesCommandTest::said).toList())
        .contains(NotesStub.CUE);
  }

  @Test
  void anImportForOneOwnerSendsNobodyElsesMessages() throws IOException {
    cli.run("import", history).succeeded();
    String bobs =
        cli.file(
            "bob.jsonl",
"""
{"conversation": "c", "role": "user", "time": "2025-03-01T09:00:00Z", "text": "Ich male."}
""");

    withModel("import", bobs, "--user=bob").succeeded();

    assertThat(stub.requests())
        .singleElement()
        .asString()
        .contains("Ich male.")
        .doesNotContain("schwimmen");
  }

  @Test
  void anImportWithAModelEndsWhenAllIsRead() {
    cli.environment.put("ENGRAM4J_MODEL_KEY", "sk-hunter2\n");

    Cli.Result result = withModel("import", history).succeeded();

    assertThat(result.out().lines())
        .containsExactly(
            "Imported 25 messages for 1 owner.",
            "The model read 25 messages, and 0 are left. That took 3 calls and 231 tokens.");
    assertThat(result.err()).containsPattern("Taking notes .* 100%");
    assertThat(stub.requests())
        .hasSize(3)
        .allMatch(call -> call.get("model").asText().equals("small"));
    assertThat(stub.lastAuthorization()).isEqualTo("Bearer sk-hunter2");
    assertAllIsNoted();
  }

  @Test
  void theNotesOfAnImportAreIndexedAndReachTheBlock() {
    cli.withEmbedder();
    withModel("import", history).succeeded();

    assertThat(cli.run("recall", "--user=ann", NotesStub.CUE).succeeded().out())
        .contains("schwimmen");
  }

  @Test
  void theSummaryAsJsonStaysOneLine() {
    Cli.Result result = withModel("import", history, "--json").succeeded();

    assertThat(result.jsonLines()).hasSize(1);
    assertThat(result.err()).contains("read 25 messages");
  }

  @Test
  void anImportGetsThroughRateLimitsAndRepliesThatAreCutOffOrNoJson() {
    stub.willLimitRate("1").willCutOff().willSay("Sure! Here are my notes.");

    assertThat(withModel("import", history).succeeded().out()).contains("read 25", "6 calls");
    assertAllIsNoted();
  }

  @Test
  void anImportGetsThroughATimeout() {
    stub.willHang();

    // A slow machine may miss so short a timeout every time, and then leaves the rest to notes.
    withModel("import", history, "--model-timeout=2");
    withModel("notes").succeeded();

    assertThat(stub.requests().get(1)).isEqualTo(stub.requests().get(0));
    assertAllIsNoted();
  }

  @Test
  void ifTheModelFailsTheMessagesAreStoredAndNotesGoesOn() {
    stub.willSay("{\"notes\": []}").willRefuse(401, "invalid_api_key", "Incorrect API key.");

    Cli.Result failed = withModel("import", history);

    assertThat(failed.status()).isOne();
    assertThat(failed.out()).contains("Imported 25", "read 10 messages, and 15 are left");
    assertThat(failed.err()).contains("401", "messages are stored", "engram4j notes");
    assertThat(cli.episodes(MemoryScope.user("ann"))).hasSize(MESSAGES);
    assertThat(withModel("notes").succeeded().out()).contains("read 15 messages, and 0 are left");
  }

  @Test
  void theCapLeavesTheOldestForTheNextRunAndNothingIsReadTwice() {
    cli.run("import", history).succeeded();

    assertThat(withModel("notes", "--max-tokens=50").succeeded().out())
        .contains("read 10 messages, and 15 are left", "1 call and 77 tokens");
    assertThat(notes()).contains(said(MESSAGES)).doesNotContain(said(1));

    withModel("notes").succeeded();
    assertThat(withModel("notes").succeeded().out()).contains("read 0 messages", "0 calls");
    assertThat(stub.requests()).hasSize(3);
    assertThat(stub.lastAuthorization()).isNull();
    assertAllIsNoted();
  }

  @Test
  void aBatchThatIsAlwaysCutOffDoesNotHoldUpTheRest() {
    IntStream.range(0, 6).forEach(attempt -> stub.willCutOff());

    Cli.Result result = withModel("import", history);

    assertThat(result.status()).isOne();
    assertThat(result.out()).contains("read 15 messages, and 10 are left");
    assertThat(result.err()).contains("finish_reason: length");
  }

  @Test
  void aModelThatNeverWritesJsonIsGivenUp() {
    IntStream.range(0, 9).forEach(attempt -> stub.willSay("Hello!"));

    Cli.Result result = withModel("import", history);

    assertThat(result.status()).isOne();
    assertThat(result.out()).contains("read 0 messages, and 25 are left", "6 calls");
    assertThat(result.err()).contains("no JSON");
  }

  @Test
  void anotherTenantsMessagesAreNotSent() {
    cli.run("import", history, "--tenant=acme").succeeded();

    withModel("notes", "--tenant=globex").succeeded();

    assertThat(stub.requests()).isEmpty();
  }

  @Test
  void notesCreatesNoStore() {
    assertThat(withModel("notes").status()).isOne();
    assertThat(Path.of(cli.store())).doesNotExist();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          notes                                                | Name the model
          notes --model=small                                  | both --model NAME and --model-url
          serve --port=0 --model-url=URL                       | both --model NAME and --model-url
          mcp --user=ann --model=small --model-url=localhost   | must be like
          import - --model=small --model-url=URL --max-tokens=0 | at least 1
          notes --model=small --model-url=URL --model-timeout=0 | from 1 to 230
          """)
  void wrongOptionsAreRefusedBeforeAnythingIsStored(String line, String advice) {
    Cli.Result result = cli.run(line.replace("URL", stub.url()).split(" "));

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains(advice);
    assertThat(Path.of(cli.store())).doesNotExist();
  }
}
