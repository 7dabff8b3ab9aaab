package dev.engram4j.cli;

import static dev.engram4j.testing.Patiently.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.MemoryScope;
import dev.engram4j.stubs.NotesStub;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class McpCommandTest {
  private static final String HANDSHAKE =
      """
      {"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18",\
      "capabilities":{},"clientInfo":{"name":"notebook","version":"1"}}}
      {"jsonrpc":"2.0","method":"notifications/initialized"}
      """;

  @TempDir Path folder;

  private static String call(int id, String tool, String arguments) {
    return "{'jsonrpc':'2.0','id':%d,'method':'tools/call','params':{'name':'%s','arguments':%s}}\n"
        .formatted(id, tool, arguments)
        .replace('\'', '"');
  }

  /** Returns the answers that follow the handshake's. */
  private List<JsonNode> session(String requests) {
    List<JsonNode> lines =
        new Cli(folder).pipe(HANDSHAKE + requests, "mcp", "--user", "ann").succeeded().jsonLines();
    assertThat(lines).allMatch(line -> line.path("jsonrpc").asText().equals("2.0"));
    assertThat(lines.get(0).at("/result/serverInfo/name").asText()).isEqualTo("engram4j");
    return lines.subList(1, lines.size());
  }

  @Test
  void aRequestBringsAStatementThroughTheToolAndTheCommand() {
    session(call(1, "memory_add_exchange", "{'user_message':'Gluten makes me ill, so no bread.'}"));
    String request = "What should I cook tonight?";

    assertThat(
            session(call(1, "memory_recall", "{'query':'" + request + "'}"))
                .get(0)
                .at("/result/content/0/text")
                .asText())
        .contains("\"type\":\"statement\"", "Gluten makes me ill");
    assertThat(
            Cli.json(new Cli(folder).run("recall", "--user", "ann", "--json", request).out())
                .at("/statements/0/passage")
                .asText())
        .isEqualTo("Gluten makes me ill, so no bread.");
  }

  @Test
  void theToolsSayWhichOfThemReadAndWhichErase() {
    JsonNode tools =
        session("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/list\"}")
            .get(0)
            .at("/result/tools");

    assertThat(tools).hasSize(12);
    assertThat(tools)
        .filteredOn(tool -> tool.at("/annotations/destructiveHint").asBoolean())
        .map(tool -> tool.get("name").asText())
        .containsExactly("memory_forget", "memory_correct", "memory_change_standing");
    assertThat(tools.at("/10/name").asText()).isEqualTo("memory_get_standing");
    assertThat(tools.at("/10/annotations/readOnlyHint").asBoolean()).isTrue();
    assertThat(tools.at("/11/annotations/readOnlyHint").asBoolean(true)).isFalse();
    assertThat(tools.at("/11/description").asText()).contains("asked in their own words");
    assertThat(tools.at("/0/annotations/readOnlyHint").asBoolean()).isTrue();
  }

  @Test
  void theStandingPartIsChangedInOneSessionAndReadInTheNext() {
    session(
        call(1, "memory_change_standing", "{'action':'instruct','text':'Use metric units.'}")
            + call(2, "memory_change_standing", "{'action':'pin','text':'Ann is left-handed.'}"));

    JsonNode listed = resultOf(call(1, "memory_get_standing", "{}"));
    String id = listed.at("/memories/0/id").asText();
    JsonNode left =
        resultOf(call(1, "memory_change_standing", "{'action':'remove','text':'" + id + "'}"));

    assertThat(listed.findValuesAsText("type")).containsExactly("instruction", "always_true");
    assertThat(left.findValuesAsText("text")).containsExactly("Ann is left-handed.");
  }

  @Test
  void aModelTakesNotesWhileTheSessionLasts() {
    var cli = new Cli(folder);
    String exchanges =
        IntStream.rangeClosed(1, 4)
            .mapToObj(
                i -> call(i, "memory_add_exchange", "{'user_message':'Ich habe Boot " + i + "'}"))
            .collect(joining());
    InputStream untilNoted =
        new InputStream() {
          @Override
          public int read() {
            await().until(() -> cli.run("export", "--user=ann").out().contains(NotesStub.CUE));
            return -1;
          }

          @Override
          public int read(byte[] bytes, int offset, int length) {
            return read();
          }
        };
    var input =
        new SequenceInputStream(
            new ByteArrayInputStream((HANDSHAKE + exchanges).getBytes(UTF_8)), untilNoted);

    try (var stub = new NotesStub()) {
      stub.willLimitRate("0").willCutOff();
      cli.pipe(input, "mcp", "--user=ann", "--model=small", "--model-url=" + stub.url())
          .succeeded();
    }
  }

  private JsonNode resultOf(String request) {
    return Cli.json(session(request).get(0).at("/result/content/0/text").asText());
  }

  @Test
  void callsSentAtOnceAllLandAndAreAnsweredBeforeTheProcessEnds() {
    String notes =
        IntStream.rangeClosed(1, 20)
            .mapToObj(i -> call(i, "memory_remember", "{'text':'Crate " + i + " holds 图书'}"))
            .collect(joining());

    List<JsonNode> answers = session(notes + call(21, "memory_list_recent", "{'limit':1}"));

    assertThat(answers)
        .hasSize(21)
        .noneMatch(answer -> answer.at("/result/isError").asBoolean(true));
    assertThat(answers.get(20).at("/result/content/0/text").asText()).contains("Crate 20 holds 图书");
    assertThat(new Cli(folder).episodes(MemoryScope.user("ann")))
        .hasSize(20)
        .allMatch(episode -> episode.source().orElseThrow().equals("mcp:notebook"));
  }

  @Test
  void faultyMessagesAreAnsweredAndTheSessionGoesOn() {
    List<JsonNode> answers =
        session(
            "not json\n\n"
                + call(1, "memory_remember", "{'text':'" + "x".repeat(5 << 20) + "'}")
                + call(2, "memory_remember", "{'text':'Hello','user':'bob'}")
                + call(3, "no_such_tool", "{}")
                + call(4, "memory_get_fact", "null"));

    assertThat(answers.get(0).at("/error/code").asInt()).isEqualTo(-32700);
    assertThat(answers.get(1).at("/error/message").asText()).contains("4 MiB");
    assertThat(answers.get(2).at("/result/isError").asBoolean()).isTrue();
    assertThat(answers.get(3).has("error")).isTrue();
    assertThat(answers.get(4).at("/result/content/0/text").asText()).contains("Nothing found");
  }
}
