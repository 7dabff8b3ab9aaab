package dev.engram4j.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.TestStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImportExportsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void createCli() {
    cli = new Cli(folder);
  }

  private Cli.Result importForAnn(String content) {
    return cli.pipe(content, "import", "-", "--user", "ann");
  }

  private List<String> described(MemoryScope scope) {
    return cli.episodes(scope).stream()
        .map(
            e ->
                e.scope().conversation().orElse("-")
                    + " "
                    + e.time()
                    + " "
                    + e.role()
                    + " "
                    + e.text())
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"history.jsonl", "chatgpt.json", "claude.json", "mem0.json", "spring.csv"})
  void aSecondRunAddsNothing(String name) throws IOException {
    importForAnn(Cli.sample(name)).succeeded();
    List<String> first = described(ANN);

    assertThat(importForAnn(Cli.sample(name)).succeeded().out()).startsWith("Imported 0 messages.");
    assertThat(described(ANN)).isNotEmpty().isEqualTo(first);
  }

  @Test
  void chatGptGivesWhatWasSaidOnTheCurrentBranch() throws IOException {
    Cli.Result result = importForAnn(Cli.sample("chatgpt.json")).succeeded();

    assertThat(described(ANN))
        .containsExactly(
            "bread 2025-03-03T11:06:50.500Z USER Why is my crème starter flat?",
            "bread 2025-03-03T11:07:00Z ASSISTANT It needs a warmer shelf.");
    assertThat(cli.episodes(ANN)).map(EpisodicEntry::id).containsExactly("u1", "a2");
    assertThat(result.out())
        .isEqualTo(
            """
            Imported 2 messages for 1 owner.
            Skipped 5 messages of the system or a tool, or hidden.
            Skipped 1 message replaced by an edit or a new answer.
            Skipped 1 attachment without text, such as an image.
            Skipped 1 conversation marked "do not remember".
            """);
  }

  @Test
  void aChatGptTreeWithACycleAndNoCurrentNodeIsReadOnce() {
    importForAnn(
            """
            [{"id": "loop", "current_node": null, "mapping": {
              "a": {"parent": "b", "message": {"author": {"role": "user"}, "content": {"parts": ["A"]}}},
              "b": {"parent": "a", "message": {"author": {"role": "assistant"}, "content": {"parts": ["B"]}}}
            }}]
            """)
        .succeeded();

    assertThat(cli.episodes(ANN)).map(EpisodicEntry::text).containsExactly("A", "B");
  }

  @Test
  void anExportThatNamesNoUserAsksForOne() throws IOException {
    Cli.Result result = cli.pipe(Cli.sample("chatgpt.json"), "import", "-");

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("ChatGPT names no user. Add --user U.");
  }

  @Test
  void anExportThatIsCutShortKeepsItsWholeConversationsAndFails() throws IOException {
    String export = Cli.sample("chatgpt.json");

    Cli.Result result = importForAnn(export.substring(0, export.indexOf("surprise")));

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("line 25: The JSON is cut short.");
    assertThat(cli.episodes(ANN)).hasSize(2);
  }

  @Test
  void aZipGivesItsSplitConversationsAndNotItsUploads() throws IOException {
    String export = Cli.sample("chatgpt.json");
    byte[] zip =
        zip(
            Map.of(
                "export/conversations-000.json",
                "\uFEFF" + export,
                "export/conversations-001.json",
                Cli.sample("claude.json"),
                "export/uploads/history.jsonl",
                Cli.sample("history.jsonl"),
                "__MACOSX/export/._conversations-000.json",
                "\0\5"));

    Cli.Result result = cli.run("import", cli.file("download", zip), "--user", "ann").succeeded();

    assertThat(cli.episodes(ANN)).map(EpisodicEntry::id).containsExactly("u1", "a2", "c1", "c2");
    assertThat(result.out()).contains("Skipped 2 files");
    assertThat(cli.run("import", cli.file("half", Arrays.copyOf(zip, zip.length / 2))).err())
        .contains("damaged or cut short");
  }

  @Test
  void claudeGivesItsTextBlocksAndElseItsText() throws IOException {
    importForAnn(Cli.sample("claude.json")).succeeded();

    assertThat(described(ANN))
        .containsExactly(
            "garden 2025-04-21T08:00:05Z USER When do tomatoes go outside in Tromsø?",
            "garden 2025-04-21T08:00:05Z ASSISTANT After the last frost.\n\nHarden them off first.");
  }

  @Test
  void aFaultyMessageDoesNotCostTheRestOfItsConversation() throws IOException {
    Cli.Result result =
        importForAnn(Cli.sample("claude.json").replace("2025-04-21T08:00:05Z", "soon"));

    assertThat(result.err()).contains("line 2: In message 1: \"soon\" is not a time");
    assertThat(cli.episodes(ANN)).map(EpisodicEntry::id).containsExactly("c2");
  }

  @Test
  void ourExportInsideAnArrayIsNotMistakenForHistory() {
    Cli.Result result = importForAnn("[{\"engram4j\": 1}, {\"role\": \"user\", \"text\": \"Hi\"}]");

    assertThat(result.err()).contains("line 1: An Engram4j export must be a file of its own");
    assertThat(cli.episodes(ANN)).isEmpty();
  }

  @Test
  void claudesManifestIsExplained() {
    Cli.Result result = importForAnn("{\"data_files\": [{\"name\": \"part-1.zip\"}]}");

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("only the manifest");
  }

  @Test
  void mem0sMemoriesGoToTheirUsersWithTheirMetadata() throws IOException {
    cli.pipe(Cli.sample("mem0.json"), "import", "-").succeeded();

    assertThat(cli.episodes(ANN))
        .extracting(EpisodicEntry::id, EpisodicEntry::metadata)
        .containsExactly(
            tuple(
                "n1",
                Map.of(
                    "channel", "app", "agent_id", "travel", "categories", "travel, preferences")));
    assertThat(described(MemoryScope.user("bob")))
        .containsExactly("- 2025-05-25T16:00:00Z APPLICATION Lives in São Paulo");
    assertThat(cli.run("recall", "--user", "ann", "window seat").out()).contains("Prefers window");
  }

  @Test
  void springsRowsAreSortedAndEachConversationGoesToItsVisitor() throws IOException {
    cli.pipe(Cli.sample("spring.csv"), "import", "-").succeeded();

    assertThat(described(MemoryScope.visitor("trip")))
        .containsExactly(
            "trip 2025-06-17T10:00:01Z USER How do I get to Zürich?",
            "trip 2025-06-17T10:00:02Z ASSISTANT Two options:\nthe \"night\" train, or a flight.");
    assertThat(described(MemoryScope.visitor("shop"))).hasSize(1);
  }

  @Test
  void aSpreadsheetsDumpIsReadByItsSequenceAndAShortRowIsNamed() {
    Cli.Result result =
        importForAnn(
            """
            Chat memory, June\r
            \r
            "Conversation ID";"Type";"Content";"Timestamp";"Sequence ID"\r
            c;assistant;second, later;17.06.2025 10:00;10\r
            ;;;;\r
            c;user;first;17.06.2025 10:00;9\r
            c;user\r
            (3 rows)\r
            """);

    assertThat(cli.episodes(ANN))
        .map(EpisodicEntry::text)
        .containsExactly("first", "second, later");
    assertThat(result.err()).contains("line 7: The row has 2 of 5 columns.");
    assertThat(result.out()).contains("Skipped 1 record");
  }

  @Test
  void springsTableIsReadFromSqliteByUrlOrByPath() throws SQLException {
    Path file = folder.resolve("the app.db");
    createSpringTable("jdbc:sqlite:" + file, "INTEGER", "1750154402000", "1750154401000");

    cli.run("import", "jdbc:sqlite:" + file, "--user", "ann").succeeded();

    assertSpringTableWasImported();
    assertThat(cli.run("import", file.toString(), "--user", "ann").succeeded().out())
        .contains("Skipped 2 messages already");
  }

  @Test
  void springsTableIsReadFromPostgres() throws SQLException {
    String server = TestStore.POSTGRES.server();
    String schema = "chat_" + UUID.randomUUID().toString().replace("-", "");
    String url = server + (server.contains("?") ? "&" : "?") + "currentSchema=" + schema;
    execute(server, "CREATE SCHEMA " + schema);
    try {
      createSpringTable(url, "TIMESTAMP", "'2025-06-17 10:00:02'", "'2025-06-17 10:00:01'");
      cli.run("import", url, "--user", "ann").succeeded();
    } finally {
      execute(server, "DROP SCHEMA " + schema + " CASCADE");
    }

    assertSpringTableWasImported();
  }

  @Test
  void aUrlWithoutADriverIsRefusedWithoutItsPassword() {
    Cli.Result result = cli.run("import", "jdbc:nosuch:chat?password=swordfish");

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains("dump the table as CSV").doesNotContain("swordfish");
  }

  private void assertSpringTableWasImported() {
    assertThat(described(ANN))
        .containsExactly(
            "c 2025-06-17T10:00:01Z USER Hi", "c 2025-06-17T10:00:02Z ASSISTANT Hello");
  }

  private static void createSpringTable(String url, String timeType, String later, String earlier)
      throws SQLException {
    execute(
        url,
        "CREATE TABLE SPRING_AI_CHAT_MEMORY (conversation_id VARCHAR(36), content TEXT,"
            + (" type VARCHAR(10), \"timestamp\" " + timeType + ")"));
    execute(
        url,
        "INSERT INTO SPRING_AI_CHAT_MEMORY VALUES"
            + (" ('c', 'Hello', 'ASSISTANT', "
                + later
                + "), ('c', 'Hi', 'USER', "
                + earlier
                + ")"));
  }

  private static void execute(String url, String sql) throws SQLException {
    try (Connection database = DriverManager.getConnection(url);
        Statement statement = database.createStatement()) {
      statement.execute(sql);
    }
  }

  private static byte[] zip(Map<String, String> files) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(bytes)) {
      for (Map.Entry<String, String> file : files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        zip.write(file.getValue().getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }
}
