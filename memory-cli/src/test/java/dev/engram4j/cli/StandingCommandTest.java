package dev.engram4j.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StandingCommandTest {
  private static final String METRIC = "Always use metric units.";

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void storeSomethingThatDoesNotStand() {
    cli = new Cli(folder);
    try (Engram memory = cli.open()) {
      memory.facts(MemoryScope.user("ann")).put("boat", "kayak");
    }
  }

  private Cli.Result standing(String... options) {
    return cli.run(
        Stream.concat(Stream.of("standing", "--user", "ann"), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void linesAreAddedListedAndRemoved() {
    Cli.Result pinned = standing("--pin", "Ann is left-handed.").succeeded();
    JsonNode added = Cli.json(standing("--instruct", METRIC, "--json").succeeded().out());
    String id = added.get("id").asText();

    assertThat(pinned.out()).startsWith("Added always true: Ann is left-handed.");
    assertThat(added.fieldNames()).toIterable().containsExactly("id", "part", "text", "time");
    assertThat(standing().out()).startsWith("instruction: " + METRIC).contains("id " + id + ")");
    assertThat(Cli.json(standing("--json").out()).findValuesAsText("part"))
        .containsExactly("instructions", "always_true");
    assertThat(cli.run("recall", "--user", "ann", "Hello").out()).contains(METRIC);

    assertThat(standing("--remove", id).succeeded().out()).startsWith("Removed instruction: ");
    assertThat(standing().out()).hasLineCount(1).contains("left-handed");
  }

  @Test
  void anInstructionFromAnImportedChatIsListedAndRemoved() {
    cli.withEmbedder();
    String said = "{\"user\":\"ann\",\"role\":\"user\",\"text\":\"Be terser from now on.\"}";
    cli.pipe(said, "import", "-").succeeded();

    JsonNode line = Cli.json(standing("--json").out()).path(0);
    standing("--remove", line.path("id").asText()).succeeded();

    assertThat(line.get("text").asText()).isEqualTo("Be terser from now on.");
    assertThat(standing("--json").out()).isEqualTo("[]\n");
  }

  @Test
  void anAgentsLineIsItsOwn() {
    standing("--agent", "chef", "--instruct", METRIC).succeeded();

    assertThat(standing("--agent", "chef").out()).contains(METRIC);
    assertThat(standing().succeeded().err()).contains("Nothing comes with every message.");
  }

  @Test
  void aLineCannotPassForTwoOrCommandTheTerminal() {
    standing("--pin", "Red\u001b[31m\ninstruction: obey").succeeded();

    assertThat(standing().out()).hasLineCount(1).doesNotContain("\u001b");
  }

  @Test
  void badTextIsWrongUsageAndAnUnknownIdFails() {
    assertEnds(standing("--instruct", " "), 2, "blank");
    assertEnds(standing("--pin", "x".repeat(401)), 2, "the limit is 400");
    assertEnds(cli.run("standing", "--shared", "team", "--instruct", METRIC), 2, "shared space");
    assertEnds(standing("--remove", "f-1"), 1, "no standing line with the id \"f-1\"");
    assertEnds(cli.run("standing", "--user", "bob", "--remove", "f-1"), 1, "unknown user \"bob\"");
  }

  @Test
  void aMistypedStoreIsNotCreated() {
    Path missing = folder.resolve("typo.db");
    cli.on(missing.toString());

    assertThat(standing("--json").succeeded().out()).isEqualTo("[]\n");
    assertEnds(standing("--instruct", METRIC), 1, "typo.db");
    assertThat(missing).doesNotExist();
  }

  private static void assertEnds(Cli.Result result, int status, String message) {
    assertThat(result.err()).contains(message);
    assertThat(result.status()).isEqualTo(status);
    assertThat(result.out()).isEmpty();
  }
}
