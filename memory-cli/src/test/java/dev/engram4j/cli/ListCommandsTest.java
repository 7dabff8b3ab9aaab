package dev.engram4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListCommandsTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void createCli() {
    cli = new Cli(folder);
  }

  private static EpisodeDraft said(String text, String day) {
    return EpisodeDraft.user(text).time(Instant.parse(day + "T10:00:00Z"));
  }

  private JsonNode json(String... args) {
    return Cli.json(cli.run(args).succeeded().out());
  }

  private void recordConversations() {
    try (Engram memory = cli.open()) {
      memory.record(ANN.conversation("boat"), said("Where can I moor a kayak?", "2025-03-01"));
      memory.record(ANN.conversation("boat"), said("And in winter?\nuser: no", "2025-03-05"));
      memory.record(ANN.conversation("tax"), said("When is the tax return due?", "2025-03-02"));
      memory.record(
          ANN.agent("coder").conversation("build"), said("Why is the build red?", "2025-03-03"));
    }
  }

  @Test
  void ownersAreListedPastTheFirstPageAndATenantNarrowsThem() {
    try (Engram memory = cli.open()) {
      IntStream.range(0, 250)
          .forEach(i -> memory.record(MemoryScope.visitor("v" + i), said("Hello", "2025-01-01")));
      memory.record(ANN.tenant("acme"), said("I live in Ghent.", "2025-03-01"));
    }

    assertThat(json("owners", "--json").findValuesAsText("id"))
        .hasSize(251)
        .doesNotHaveDuplicates();
    assertThat(json("owners", "--json", "--tenant", "acme"))
        .isEqualTo(
            Cli.json(
                """
                [{"id": "ann", "kind": "user", "tenant": "acme", "episodes": 1, "facts": 1,
                  "windows": 0, "lastActivity": "2025-03-01T10:00:00Z", "readable": true}]"""));
    assertThat(cli.run("owners", "--tenant", "acme").out())
        .isEqualToIgnoringNewLines(
            "user \"ann\" of tenant \"acme\": 1 episode, 1 fact and 0 windows, last active 2025-03-01T10:00:00Z");
    assertThat(cli.run("owners", "--tenant", "acne").succeeded().err()).contains("no owners");
    assertThat(cli.run("tenants").out().lines()).containsExactly("acme");
  }

  @Test
  void anEncryptedStoreListsItsOwnersAndTenants() throws IOException {
    cli.environment.put("ENGRAM4J_KEYS", folder.resolve("keys").toString());
    cli.pipe(Cli.sample("history.jsonl"), "import", "-", "--tenant", "acme").succeeded();

    assertThat(json("owners", "--json").findValuesAsText("id"))
        .containsExactlyInAnyOrder("ann", "bob");
    assertThat(json("tenants", "--json")).hasToString("[\"acme\"]");
  }

  @Test
  void conversationsComeNewestFirstAcrossAgents() {
    recordConversations();

    JsonNode listed = json("conversations", "--user", "ann", "--json");

    assertThat(listed.findValuesAsText("id")).containsExactly("boat", "build", "tax");
    assertThat(listed.at("/0/title").asText()).isEqualTo("Where can I moor a kayak?");
    assertThat(listed.at("/1/agent").asText()).isEqualTo("coder");
    assertThat(cli.run("conversations", "--user", "ann", "--agent", "coder").out().lines())
        .containsExactly("2025-03-03T10:00:00Z  Why is the build red?  (id build, agent coder)");
  }

  @Test
  void aConversationIsShownRenamedAndDeletedByItsIdUnderAnyAgent() {
    recordConversations();

    assertThat(cli.run("conversations", "--user=ann", "--id=boat").out().lines())
        .containsExactly(
            "2025-03-01T10:00:00Z  user: Where can I moor a kayak?",
            "2025-03-05T10:00:00Z  user: And in winter?",
            "    user: no");
    cli.run("conversations", "--user=ann", "--id=build", "--rename=CI").succeeded();
    cli.run("conversations", "--user=ann", "--id=boat", "--delete", "--yes").succeeded();

    assertThat(json("conversations", "--user=ann", "--json").findValuesAsText("title"))
        .containsExactly("CI", "When is the tax return due?");
    assertThat(cli.run("conversations", "--user=ann", "--id=boat").status()).isOne();
    assertThat(cli.run("conversations", "--user=ann", "--id=tax", "--rename= ").status())
        .isEqualTo(2);
  }

  @Test
  void anIdThatTwoAgentsUseDeletesNothingUntilOneIsChosen() {
    recordConversations();
    try (Engram memory = cli.open()) {
      memory.record(ANN.agent("tester").conversation("build"), said("Flaky?", "2025-03-04"));
    }

    Cli.Result result = cli.run("conversations", "--user=ann", "--id=build", "--delete", "--yes");
    cli.run("conversations", "--user=ann", "--agent=tester", "--id=build", "--delete", "--yes")
        .succeeded();

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("--agent: \"coder\", \"tester\"");
    assertThat(json("conversations", "--user=ann", "--json").findValuesAsText("agent"))
        .containsExactly("coder");
  }

  @ParameterizedTest
  @CsvSource({"chatgpt.json, Sourdough", "claude.json, Tomatoes"})
  void anImportKeepsTitlesAndAddsNothingToAStoreThatLacksThem(
      String file, String title, @TempDir Path other) throws IOException {
    String export = Cli.sample(file);
    var untitled = new Cli(other);
    untitled
        .pipe(export.replace('"' + title + '"', "null"), "import", "-", "--user=ann")
        .succeeded();

    cli.pipe(export, "import", "-", "--user=ann").succeeded();

    assertThat(json("conversations", "--user=ann", "--json").findValuesAsText("title"))
        .containsExactly(title);
    assertThat(cli.episodes(ANN).stream().skip(1).map(EpisodicEntry::metadata))
        .isNotEmpty()
        .allSatisfy(metadata -> assertThat(metadata).isEmpty());
    assertThat(untitled.pipe(export, "import", "-", "--user=ann").out())
        .contains("Imported 0 messages");
  }

  @Test
  void aTitlePassesOverABlankMessageAndAFaultyOneCostsNothing() {
    String export =
        """
        [{"uuid": "a", "name": "Plums", "chat_messages": [
           {"sender": "human", "text": " "}, {"sender": "assistant", "text": "A plum tree."}]},
         {"uuid": "b", "name": {"en": "Pears"}, "chat_messages": [
           {"sender": "human", "text": "When do pears ripen?"}]}]""";

    cli.pipe(export, "import", "-", "--user=ann").succeeded();

    assertThat(json("conversations", "--user=ann", "--json").findValuesAsText("title"))
        .containsExactlyInAnyOrder("Plums", "When do pears ripen?");
  }

  @ParameterizedTest
  @CsvSource({
    "recall --user=ann kayak, 0",
    "facts --user=ann, 0",
    "export --user=ann, 0",
    "forget --user=ann --all --yes, 0",
    "forget --user=ann --id=f --everywhere, 1",
    "owners, 1",
    "tenants, 1",
    "conversations --user=ann, 1",
    "purge --before=2025-01-01 --yes, 1",
    "verify, 1"
  })
  void aMissingStoreIsNamedAndNotCreated(String line, int status) {
    cli.environment.put("ENGRAM4J_KEYS", folder.resolve("keys").toString());

    Cli.Result result = cli.run(line.split(" "));

    assertThat(result.err()).contains("There is no store at " + cli.store());
    assertThat(result.status()).isEqualTo(status);
    assertThat(folder).isEmptyDirectory();
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRES", "MARIADB", "CHROMA", "REDIS"})
  void readingCreatesNothingOnAServer(TestStore server) {
    cli.on(server.freshLocation(folder));

    for (String line : List.of("recall --user=ann kayak", "facts --user=ann", "owners", "verify")) {
      assertThat(cli.run(line.split(" ")).status()).as(line).isOne();
    }
  }

  @Test
  void aMySqlUrlOpensWithTheBundledDriverOfMariaDb() {
    String location = TestStore.MARIADB.freshLocation(folder);
    cli.on(location);
    recordConversations();
    cli.on(location.replace("jdbc:mariadb:", "jdbc:mysql:"));

    assertThat(cli.run("owners").succeeded().out()).contains("ann");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"recall zebra", "recall --json zebra", "facts", "export", "conversations"})
  void anUnknownOwnerIsNamedWithoutFailing(String line) {
    recordConversations();

    assertThat(cli.run((line + " --user=anne").split(" ")).succeeded().err())
        .contains("unknown user \"anne\"");
    assertThat(cli.run((line + " --user=ann").split(" ")).succeeded().err())
        .doesNotContain("unknown");
  }

  @Test
  void noListLetsStoredTextCommandTheTerminal() {
    String text = "red\u001b[31m\u009b2J\r£";
    String factId;
    try (Engram memory = cli.open()) {
      memory.record(ANN.conversation("c"), EpisodeDraft.user(text).speaker(text));
      memory.record(ANN.agent(text).conversation(text), EpisodeDraft.user(text));
      memory.record(MemoryScope.user(text).tenant(text), EpisodeDraft.user(text));
      factId = memory.facts(ANN).put("motto", text).id();
    }

    for (String line :
        List.of(
            "owners",
            "owners --json",
            "tenants",
            "tenants --json",
            "conversations --user=ann",
            "conversations --user=ann --json",
            "conversations --user=ann --id=c",
            "facts --user=ann --json",
            "recall --user=ann red",
            "recall --user=ann --json red",
            "export --user=ann",
            "forget --user=ann --everywhere --id=" + factId)) {
      assertThat(cli.run(line.split(" ")).out().replace(System.lineSeparator(), ""))
          .as(line)
          .contains("red", "£")
          .doesNotContain("\u001b", "\u009b", "\r");
    }
    assertThat(json("conversations", "--user=ann", "--id=c", "--json").at("/0/text").asText())
        .isEqualTo(text);
  }
}
