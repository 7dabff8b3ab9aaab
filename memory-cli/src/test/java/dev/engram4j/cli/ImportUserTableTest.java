package dev.engram4j.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportUserTableTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope BOB = MemoryScope.user("bob");
  private static final String CHATS =
      """
      conversation_id,content,type,timestamp
      c1,I live in Ghent.,USER,2025-06-17 10:00:01
      c1,A fine city.,ASSISTANT,2025-06-17 10:00:02
      c2,I live in Leeds.,USER,2025-06-17 11:00:01
      c3,The kayak is red.,USER,2025-06-18 10:00:01
      c4,Are you open?,USER,2025-06-19 10:00:01
      c4,Until six.,ASSISTANT,2025-06-19 10:00:02
      """;

  @TempDir Path folder;
  private Cli cli;

  @BeforeEach
  void createCli() {
    cli = new Cli(folder);
  }

  private Cli.Result importWith(String table, String... options) throws IOException {
    Stream<String> command = Stream.of("import", "-", "--user-table", cli.file("users.csv", table));
    return cli.pipe(CHATS, Stream.concat(command, Stream.of(options)).toArray(String[]::new));
  }

  private List<String> texts(MemoryScope scope) {
    return cli.episodes(scope).stream().map(EpisodicEntry::text).toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "conversation_id,user_id\nc1,ann\nc2,bob\nc3,ann\n",
        "c1,ann\nc2,bob\nc3,ann",
        "\uFEFFc1;ann\r\n\r\nc2;bob\r\n;\r\nc3;ann\r\n",
        "\nc1\tann\t\nc2\tbob\t\nc3\tann\t\n",
        "\"c1\", \"ann\"\n c2 , bob \nc3,ann\nc1,ann\nc9,cy\n",
        "\uFEFFOwners\r\n\r\n\"Title\";\"User\";\"Conversation ID\"\r\nA, b;ann;c1\r\n;bob;c2\r\n;ann;c3",
        " conversation | username\n------+-----\n c1 | ann\n c2 | bob\n c3 | ann\n(3 rows)\n",
        "chat,login\nc1,ann\nc2,bob\nc3,ann\n"
      })
  void conversationsGoToTheirUsersAndTheRestToVisitors(String table) throws IOException {
    Cli.Result result = importWith(table).succeeded();

    assertThat(texts(ANN)).containsExactly("I live in Ghent.", "A fine city.", "The kayak is red.");
    assertThat(texts(ANN.conversation("c3"))).containsExactly("The kayak is red.");
    assertThat(texts(BOB)).containsExactly("I live in Leeds.");
    assertThat(texts(MemoryScope.visitor("c4"))).containsExactly("Are you open?", "Until six.");
    assertThat(result.out().lines())
        .containsExactly(
            "Imported 6 messages for 3 owners.",
            "Found no user in the table for 1 conversation; each stays a visitor's.");
  }

  @Test
  void theUserHasTheFactsAndASecondRunAddsNothing() throws IOException {
    importWith("c1,ann\nc2,bob\n").succeeded();

    Cli.Result again = importWith("c1,ann\nc2,bob\n", "--json").succeeded();

    assertThat(again.out())
        .contains("\"messages\":0", "\"kept\":{\"withoutUser\":2}", "\"alreadyStored\":6");
    assertThat(cli.run("facts", "--user", "ann").out()).contains("Ghent").doesNotContain("Leeds");
  }

  @Test
  void aTableMayBeInUtf16() throws IOException {
    String table = cli.file("users.txt", "c2\tZoë\r\n".getBytes(UTF_16));

    cli.pipe(CHATS, "import", "-", "--user-table", table).succeeded();

    assertThat(texts(MemoryScope.user("Zoë"))).containsExactly("I live in Leeds.");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"conversation,user\nc2,auth0|7\n", "c2,\"auth0|7\"\n", "c2,auth0|7\nc1,ann\n"})
  void anIdMayHoldAnotherDelimiter(String table) throws IOException {
    importWith(table).succeeded();

    assertThat(texts(MemoryScope.user("auth0|7"))).containsExactly("I live in Leeds.");
  }

  @Test
  void aColumnGivesEachUserItsTenant() throws IOException {
    importWith("conversation,user,tenant\nc2,ann,acme\nc3,ann,\n").succeeded();

    assertThat(texts(ANN.tenant("acme"))).containsExactly("I live in Leeds.");
    assertThat(texts(ANN)).containsExactly("The kayak is red.");
  }

  @Test
  void theTenantOptionCoversUsersAndVisitorsAndMustAgreeWithTheColumn() throws IOException {
    importWith("c2,bob\n", "--tenant", "acme").succeeded();
    Cli.Result other = importWith("conversation,user,tenant\nc2,bob,apex\n", "--tenant", "acme");

    assertThat(texts(BOB.tenant("acme"))).containsExactly("I live in Leeds.");
    assertThat(texts(MemoryScope.visitor("c3").tenant("acme"))).hasSize(1);
    assertThat(other.status()).isOne();
    assertThat(other.err())
        .contains("line 2: The tenant is \"apex\", but --tenant names \"acme\".");
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        arguments(
            "c1,ann\n\nc1,bob\n",
            "users.csv, line 3: The conversation \"c1\" is given to \"bob\", but on line 1 to \"ann\"."),
        arguments("conversation,user,tenant\nc1,ann,a\nc1,ann,b\n", "\"ann\" of the tenant \"b\""),
        arguments("conversation,user\nc1,ann\nc2, \n", "line 3: The row names no user."),
        arguments("c1,ann\n,bob\n", "line 2: The row names no conversation."),
        arguments("c1,ann\nc2\n", "line 2: The row has 1 of 2 columns."),
        arguments("c1,ann,acme\n", "line 1: The row has more than 2 columns."),
        arguments("c1,ann\nc2,\"bob\n", "line 2: A quoted value is not closed"),
        arguments("c1,\"ann\nc2,bob\"\n", "holds a line break or another control character."),
        arguments("c1,ann\nc2,NULL\n", "line 2: \"NULL\" stands for no value."),
        arguments("c1;1,23457E+15\nc2;7\n", "line 1: A spreadsheet has rounded the id"),
        arguments("c1,ann\n" + "c".repeat(2_000) + ",bob\n", "users.csv, line 2: "),
        arguments(
            "conversation,user_id,username\nc1,7,ann\n", "user_id and username mean the same"),
        arguments("user,chat\nann,c1\n", "line 1: This looks like a header with the user first."),
        arguments("c1;Lee, Ann\n", "parted by one of comma, semicolon, tab and bar. Add a header"),
        arguments("conversation,user\n", "users.csv: It names no conversation."),
        arguments("\n", "users.csv: It is empty."));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void aFaultyTableIsRefusedBeforeAnythingIsWritten(String table, String cause) throws IOException {
    Cli.Result result = importWith(table);

    assertThat(result.status()).isOne();
    assertThat(result.err()).contains(cause);
    assertThat(Path.of(cli.store())).doesNotExist();
  }

  @Test
  void aTableThatNamesNoneOfTheConversationsGivesAWarning() throws IOException {
    assertThat(importWith("ann,c1\nbob,c2\n").succeeded().err()).contains("names none of");
    assertThat(importWith("c1,ann\n").succeeded().err()).doesNotContain("names none of");
  }

  @Test
  void aMissingTableOrOneBesideAnOwnerIsRefused() throws IOException {
    String missing = folder.resolve("none.csv").toString();

    assertThat(cli.pipe(CHATS, "import", "-", "--user-table", missing).err())
        .contains("There is no file " + missing);
    assertThat(importWith("c1,ann\n", "--user", "bob").status()).isEqualTo(2);
    assertThat(Path.of(cli.store())).doesNotExist();
  }
}
