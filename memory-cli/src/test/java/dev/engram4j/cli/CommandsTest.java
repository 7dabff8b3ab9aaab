package dev.engram4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void createCli() {
    cli = new Cli(folder);
  }

  private void importHistory() throws IOException {
    cli.pipe(Cli.sample("history.jsonl"), "import", "-").succeeded();
  }

  @Test
  void recallFindsByMeaningWhatImportIndexed() throws IOException {
    cli.withEmbedder();
    importHistory();

    JsonNode found =
        Cli.json(cli.run("recall", "--user", "ann", "--json", "What colour is my boat?").out());

    assertThat(found.at("/episodes/0/id").asText()).isEqualTo("m3");
    assertThat(found.at("/episodes/0/time").asText()).isEqualTo("2025-03-14T18:00:00Z");
    assertThat(found.at("/episodes/0/signals")).isNotEmpty();
    assertThat(found.get("prompt").asText()).contains("café in Malmö").doesNotContain("boiler");
    assertThat(found.get("tokens").asInt()).isPositive();
    assertThat(cli.run("facts", "--user", "ann").succeeded().out()).contains("peanuts");
  }

  @Test
  void recallGivesEachHitsPartAndReason() throws IOException {
    importHistory();

    JsonNode found =
        Cli.json(cli.run("recall", "--user", "ann", "--json", "Where is the kayak?").out());
    String rows =
        cli.run("recall", "--user", "ann", "--why", "Where is the kayak?").succeeded().out();

    assertThat(found.at("/facts/0/part").asText()).isEqualTo("always_true");
    assertThat(found.at("/episodes/0/part").asText()).isEqualTo("this_message");
    assertThat(found.findValuesAsText("reason"))
        .hasSameSizeAs(found.findValues("score"))
        .noneMatch(String::isBlank);
    assertThat(rows)
        .startsWith("always true: ")
        .contains("this message: ", "(id m3)")
        .contains(found.findValuesAsText("reason"));
  }

  @Test
  void aBatchAnswersEachQuestionForItsUserAndNamesAFaultyLine() throws IOException {
    importHistory();
    String questions =
        """
        {"id": "q1", "user": "ann", "time": "2025-04-01T00:00:00Z", "text": "kayak"}
        {"id": "q2", "text": "kayak"}
        {"id": 3, "user": "bob", "text": "boiler or kayak"}
        """;

    Cli.Result result = cli.pipe(questions, "recall", "--batch", "-", "--limit", "1");

    List<JsonNode> answers = result.jsonLines();
    assertThat(answers)
        .extracting(json -> json.get("id").toString())
        .containsExactly("\"q1\"", "3");
    assertThat(answers)
        .extracting(json -> json.get("episodes").findValuesAsText("id"))
        .containsExactly(List.of("m3"), List.of("m1"));
    assertThat(result.err()).contains("line 2: \"user\" is missing");
    assertThat(result.status()).isOne();
  }

  @Test
  void theMomentOfAskingGivesYesterdayItsMeaning() throws IOException {
    importHistory();

    Cli.Result result =
        cli.run("recall", "--user=ann", "--at=2025-03-15", "--json", "What did I say yesterday?");

    assertThat(Cli.json(result.out()).at("/episodes/0/id").asText()).isEqualTo("m3");
  }

  @Test
  void factsListsEndedValuesOnlyWithHistory() {
    try (Engram memory = cli.open()) {
      memory.facts(ANN).put("email", "old@example.org");
      memory.facts(ANN).put("email", "new@example.org");
    }

    JsonNode current = Cli.json(cli.run("facts", "--user", "ann", "--json").out());
    JsonNode all = Cli.json(cli.run("facts", "--user", "ann", "--json", "--history").out());

    assertThat(current.findValuesAsText("value")).containsExactly("new@example.org");
    assertThat(all.findValuesAsText("status")).containsExactlyInAnyOrder("current", "superseded");
    assertThat(cli.run("facts", "--user", "bob", "--json").out()).isEqualTo("[]\n");
  }

  @Test
  void storedTextCannotCommandTheTerminal() {
    try (Engram memory = cli.open()) {
      memory.facts(ANN).put("motto", "red\u001b[31m");
    }

    assertThat(cli.run("facts", "--user", "ann").out()).contains("red").doesNotContain("\u001b");
  }

  @Test
  void anExportImportedElsewhereExportsTheSame(@TempDir Path other) throws IOException {
    importHistory();
    String export = cli.run("export", "--user", "ann").succeeded().out();
    var elsewhere = new Cli(other);

    assertThat(elsewhere.pipe(export, "import", "-").succeeded().out()).contains("3 episodes");
    assertThat(elsewhere.pipe(export, "import", "-").succeeded().out()).contains("0 episodes");
    assertThat(elsewhere.run("export", "--user", "ann").out()).isEqualTo(export);

    elsewhere.pipe(export, "import", "-", "--user", "anna").succeeded();
    assertThat(elsewhere.episodes(MemoryScope.user("anna"))).hasSize(3);
  }

  @Test
  void forgetErasesOneMemoryOrOneOwnerAndOnlyWhenConfirmed() throws IOException {
    importHistory();
    try (Engram memory = cli.open()) {
      memory.record(ANN.agent("coder"), EpisodeDraft.user("Use tabs.").id("a1"));
    }

    assertThat(cli.run("forget", "--user", "ann", "--all").status()).isEqualTo(2);
    assertThat(cli.run("forget", "--user", "bob", "--id", "m3", "--yes").status()).isOne();
    cli.run("forget", "--user", "ann", "--id", "m3", "--yes").succeeded();
    cli.run("forget", "--user", "ann", "--id", "a1", "--yes").succeeded();
    assertThat(cli.episodes(ANN.agent("coder"))).map(EpisodicEntry::id).containsExactly("m1", "m2");

    assertThat(cli.run("forget", "--user", "ann", "--all", "--yes").out()).contains("2 episodes");
    assertThat(cli.episodes(ANN)).isEmpty();
    assertThat(cli.episodes(MemoryScope.user("bob"))).hasSize(1);
  }

  @Test
  void aTenantKeepsItsUsersApart() throws IOException {
    cli.pipe(Cli.sample("history.jsonl"), "--tenant", "acme", "import", "-").succeeded();

    assertThat(cli.episodes(ANN)).isEmpty();
    assertThat(cli.run("recall", "--tenant", "acme", "--user", "ann", "kayak").out())
        .contains("green");
  }

  @Test
  void aKeyFolderEncryptsTheStore() throws IOException {
    cli.environment.put("ENGRAM4J_KEYS", folder.resolve("keys").toString());
    importHistory();

    assertThat(cli.run("recall", "--user", "ann", "kayak").out()).contains("green");
    assertThat(Files.readAllBytes(Path.of(cli.store()))).asString().doesNotContain("kayak");
    cli.environment.clear();
    assertThat(cli.run("recall", "--user", "ann", "kayak").status()).isOne();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --tenant a                            | Missing required subcommand
          recal                                 | Did you mean
          recall kayak                          | --user U
          recall --user ann                     | --batch
          recall --user= kayak                  | blank
          recall --user ann --visitor v kayak   | mutually exclusive
          recall --user ann --limit -1 kayak    | 0 or more
          recall --user ann --at soon kayak     | "soon" is not a time
          recall --user ann --zone Mars kayak   | "Mars" is not a time zone
          forget --user ann --yes               | --id
          forget --user ann --id a --all --yes  | mutually exclusive
          forget --user ann --all --everywhere  | --id FACT
          purge --yes                           | --before
          purge --before 2025-01-01             | before 2025-01-01T00:00:00Z
          purge --before 01/02/2025 --yes       | --date-order
          conversations --user ann --delete     | --id ID
          conversations --user a --id c --delete | --yes
          standing                              | --user U
          standing --user a --pin x --remove y  | mutually exclusive
          mcp                                   | --user U
          serve --port 70000                    | 65535
          """)
  void wrongUsageExitsWithTwoAndTouchesNothing(String line, String advice) {
    Cli.Result result = cli.run(line.split(" "));

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains(advice);
    assertThat(result.out()).isEmpty();
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void aStoreThatCannotOpenIsOneLineAndStatusOne() throws IOException {
    cli.file("memory.db", "These are notes, not a database. ".repeat(100));

    Cli.Result result = cli.run("facts", "--user", "ann");

    assertThat(result.status()).isOne();
    assertThat(result.err()).startsWith("engram4j: ").contains("memory.db").hasLineCount(1);
  }
}
