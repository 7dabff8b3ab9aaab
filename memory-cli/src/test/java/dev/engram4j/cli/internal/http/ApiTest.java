package dev.engram4j.cli.internal.http;

import static dev.engram4j.cli.internal.http.TestServer.ANN;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.MemoryScope;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiTest {
  private static TestServer server;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    server = new TestServer(folder);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @BeforeEach
  void storeAnExchange() {
    server.memory.eraseOwner(MemoryScope.user("ann"));
    server.call(
        ANN,
        "POST /api/episodes",
        """
        {'conversation': 'monday', 'messages': [
          {'id': 'q', 'text': 'I am allergic to peanuts.', 'time': '2025-03-03T09:15:00Z'},
          {'id': 'a', 'role': 'assistant', 'text': 'Try the crème brûlée.'}]}
        """);
  }

  @Test
  void whatIsStoredCanBeRecalledPagedAndExported() {
    JsonNode found = server.call(ANN, "POST /api/recall", "{'text': 'crème brûlée', 'limit': 1}");
    JsonNode first = server.call(ANN, "GET /api/episodes?limit=1", "");
    JsonNode second =
        server.call(ANN, "GET /api/episodes?limit=1&cursor=" + first.get("next").asText(), "");

    assertThat(found.at("/episodes/0/text").asText()).isEqualTo("Try the crème brûlée.");
    assertThat(first.get("total").asInt()).isEqualTo(2);
    assertThat(first.at("/episodes/0/source").asText()).isEqualTo("api");
    assertThat(second.at("/episodes/0/time").asText()).isEqualTo("2025-03-03T09:15:00Z");
    assertThat(second.has("next")).isFalse();
    assertThat(server.send(ANN, "GET /api/export", "").body()).contains("engram4j", "peanuts");
  }

  @Test
  void aMalformedMcpMessageGetsAJsonRpcErrorAndNoStackTrace() {
    HttpResponse<String> response = server.send(ANN, "POST /mcp", "{'hello': 1}");

    assertThat(response.statusCode()).isEqualTo(400);
    assertThat(response.body()).startsWith("{\"jsonrpc\":\"2.0\"").doesNotContain("stackTrace");
  }

  @Test
  void aWriteRepeatedWithItsKeyLandsOnce() {
    String write = "{'idempotencyKey': 'k1', 'messages': [{'text': 'Hello'}]}";

    assertThat(server.call(ANN, "POST /api/episodes", write))
        .isEqualTo(server.call(ANN, "POST /api/episodes", write));
    assertThat(server.call(ANN, "GET /api/episodes", "").get("total").asInt()).isEqualTo(3);
  }

  @Test
  void aFactHasSourcesAndKeepsItsHistoryWhenCorrected() {
    String id = server.call(ANN, "GET /api/facts", "").at("/0/id").asText();

    assertThat(server.call(ANN, "GET /api/lineage?id=" + id, "").at("/episodes/0/id").asText())
        .isEqualTo("q");
    server.call(ANN, "POST /api/correct", "{'id': '" + id + "', 'text': 'walnuts'}");
    server.call(ANN, "POST /api/facts", "{'key': 'city', 'value': 'Oslo', 'subject': 'sister'}");

    assertThat(server.call(ANN, "GET /api/facts", "").findValuesAsText("value"))
        .containsExactlyInAnyOrder("walnuts", "Oslo");
    assertThat(server.call(ANN, "GET /api/facts?history=true", "").findValuesAsText("value"))
        .contains("peanuts");
  }

  @Test
  void conversationsArePagedNewestFirstAndATranscriptIsInOrderOfTime() {
    server.call(
        ANN,
        "POST /api/episodes",
        """
        {'conversation': 'older', 'messages': [
          {'text': 'Said second, stored first.', 'time': '2024-01-02T00:00:00Z'},
          {'text': 'Said first, stored second.', 'time': '2024-01-01T00:00:00Z'}]}
        """);

    JsonNode first = server.call(ANN, "GET /api/conversations?limit=1", "");
    JsonNode second =
        server.call(ANN, "GET /api/conversations?limit=1&cursor=" + first.get("next").asText(), "");
    JsonNode transcript = server.call(ANN, "GET /api/transcript?conversation=older", "");

    assertThat(first.findValuesAsText("title")).containsExactly("I am allergic to peanuts.");
    assertThat(second.findValuesAsText("id")).containsExactly("older");
    assertThat(second.has("next")).isFalse();
    assertThat(transcript.at("/conversation/lastActivity").asText())
        .isEqualTo("2024-01-02T00:00:00Z");
    assertThat(transcript.findValuesAsText("text"))
        .containsExactly("Said first, stored second.", "Said second, stored first.");
  }

  @Test
  void aConversationIsRenamedAndDeletedUnderItsOwnAgent() {
    server.call(
        ANN,
        "POST /api/episodes?agent=chef",
        "{'conversation': 'monday', 'messages': [{'text': 'Soup?'}]}");

    server.call(ANN, "POST /api/rename?agent=chef", "{'conversation': 'monday', 'title': 'Lunch'}");

    assertThat(titles("?agent=chef")).containsExactly("Lunch");
    assertThat(titles("")).containsExactly("I am allergic to peanuts.");

    server.call(ANN, "POST /api/erase?agent=chef", "{'conversation': 'monday'}");

    assertThat(titles("?agent=chef")).isEmpty();
    assertThat(titles("")).containsExactly("I am allergic to peanuts.");
  }

  @Test
  void forgettingLeavesWhatItsPreviewSaid() {
    server.memory.record(
        MemoryScope.user("ann"), "Any snack ideas?", "Nothing with peanuts, then.");
    String id = server.call(ANN, "GET /api/facts", "").at("/0/id").asText();

    JsonNode preview = server.call(ANN, "GET /api/forget-preview?id=" + id, "");

    assertThat(preview.get("facts").findValuesAsText("value")).containsExactly("peanuts");
    assertThat(preview.findValuesAsText("remainder"))
        .containsExactly("I am allergic to [forgotten].", "Nothing with [forgotten], then.");
    assertThat(server.call(ANN, "GET /api/facts", "")).hasSize(1);

    JsonNode forgotten = server.call(ANN, "POST /api/forget", "{'id': '" + id + "'}");

    assertThat(forgotten.get("facts").asInt()).isOne();
    assertThat(forgotten.get("episodes").asInt()).isEqualTo(2);
    assertThat(server.call(ANN, "GET /api/episodes", "").findValuesAsText("text"))
        .hasSize(4)
        .containsAll(preview.findValuesAsText("remainder"));
    assertThat(server.send(ANN, "GET /api/export", "").body()).doesNotContain("peanuts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"{'id': 'q'}|2", "{'conversation': 'monday'}|2", "{'all': true}|2"})
  void erasingCountsWhatWent(String body, int episodes) {
    JsonNode erased = server.call(ANN, "POST /api/erase", body);

    assertThat(erased.get("episodes").asInt()).isEqualTo(episodes);
    assertThat(erased.get("facts").asInt()).isOne();
    assertThat(server.send(ANN, "GET /api/export", "").body()).doesNotContain("peanuts");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          POST /api/erase            | {}                            | 400 | Send one of
          POST /api/erase            | {'all': false}                | 400 | Send one of
          POST /api/erase            | {'all': true, 'id': 'q'}      | 400 | Send one of
          POST /api/erase            | {'all': true, 'user': 'bob'}  | 400 | no field
          POST /api/erase?usr=bob    | {'all': true}                 | 400 | no parameter
          POST /api/erase?agent=a    | {'all': true}                 | 400 | agent
          POST /api/erase            | {'id': 'nothing'}             | 404 | No memory
          POST /api/recall           | {'text':                      | 400 | not valid JSON
          POST /api/recall           | []                            | 400 | not an object
          POST /api/recall           | {'text': 'a', 'limit': 'ten'} | 400 | whole number
          POST /api/episodes         | {'messages': []}              | 400 | empty
          GET /api/episodes?cursor=! | {}                            | 400 | cursor
          GET /api/conversations?cursor=!      | {}                  | 400 | cursor
          GET /api/conversations?limit=0       | {}                  | 400 | 1 to 1000
          GET /api/transcript                  | {}                  | 400 | is missing
          GET /api/transcript?conversation=x   | {}                  | 404 | No conversation
          POST /api/rename | {'conversation': 'x', 'title': 'A'}     | 404 | No conversation
          POST /api/rename | {'conversation': 'monday', 'title': ' '} | 400 | blank
          GET /api/forget-preview?id=q         | {}                  | 404 | No fact
          POST /api/forget           | {'id': 'q'}                   | 404 | No fact
          GET /api/purge             | {}                            | 405 | Use POST
          GET /api/erase             | {}                            | 405 | Use POST
          GET /api/nothing           | {}                            | 404 | The routes are
          """)
  void aFaultyRequestIsExplainedAndChangesNothing(
      String route, String body, int status, String why) {
    HttpResponse<String> response = server.send(ANN, route, body);

    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.body()).startsWith("{\"error\":").contains(why);
    assertThat(server.memory.episodes(MemoryScope.user("ann")).count()).isEqualTo(2);
  }

  private static List<String> titles(String query) {
    return server.call(ANN, "GET /api/conversations" + query, "").findValuesAsText("title");
  }
}
