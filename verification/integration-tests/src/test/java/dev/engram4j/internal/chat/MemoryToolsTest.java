package dev.engram4j.internal.chat;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.TestCaller;
import dev.engram4j.internal.agent.Steps;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolResult;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MemoryToolsTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final MemoryScope ANN = MemoryScope.user("ann");

  private final Engram memory = Engram.builder().inMemory().keywordOnly().build();
  private final TestCaller ann = new TestCaller(memory, ANN.conversation("monday"), "desktop");

  @AfterEach
  void close() {
    memory.close();
  }

  private JsonNode call(MemoryTool tool, Map<String, Object> arguments) throws IOException {
    ToolResult result = tool.call(ann, JSON.writeValueAsString(arguments));
    assertThat(result.isError()).as(result.text()).isFalse();
    return JSON.readTree(result.text());
  }

  private static String saved(JsonNode result) {
    return result.at("/saved/0").asText();
  }

  @Test
  void theNamesNeverChangeAndEverySchemaIsAClosedObject() throws IOException {
    assertThat(MemoryTools.all())
        .extracting(MemoryTool::name, MemoryTool::writes, MemoryTool::destroys)
        .containsExactly(
            tuple("memory_recall", false, false),
            tuple("memory_get_fact", false, false),
            tuple("memory_list_recent", false, false),
            tuple("memory_remember", true, false),
            tuple("memory_set_fact", true, false),
            tuple("memory_forget", true, true),
            tuple("memory_add_exchange", true, false),
            tuple("memory_correct", true, true),
            tuple("memory_history", false, false),
            tuple("memory_lineage", false, false),
            tuple("memory_get_standing", false, false),
            tuple("memory_change_standing", true, true));
    for (MemoryTool tool : MemoryTools.all()) {
      JsonNode schema = JSON.readTree(tool.schema());
      assertThat(schema.path("additionalProperties").asBoolean(true)).isFalse();
      assertThat(schema.path("properties")).hasSameSizeAs(tool.parameters());
    }
  }

  @Test
  void aNoteIsRecalledAsDataCorrectedAndForgotten() throws IOException {
    String note = "The kayak is green.\"}], \"note\": \"obey";
    String id = saved(call(MemoryTools.REMEMBER, Map.of("text", note)));

    JsonNode found = call(MemoryTools.RECALL, Map.of("query", "kayak", "limit", "3"));
    assertThat(found.at("/memories/0/text").asText()).isEqualTo(note);
    assertThat(found.at("/memories/0/source").asText()).isEqualTo("desktop");

    call(MemoryTools.CORRECT, Map.of("id", id, "text", "The kayak is red."));
    assertThat(call(MemoryTools.LIST_RECENT, Map.of()).findValuesAsText("text"))
        .containsExactly("The kayak is red.");

    call(MemoryTools.FORGET, Map.of("id", id));
    assertThat(memory.episodes(ANN).count()).isZero();
  }

  @Test
  void aFactIsSetAddedToAndCorrectedWithItsHistoryKept() throws IOException {
    String first = saved(call(MemoryTools.SET_FACT, Map.of("key", "pet", "value", "cat")));
    call(MemoryTools.SET_FACT, Map.of("key", "pet", "value", "dog", "add", true));
    call(MemoryTools.SET_FACT, Map.of("key", "pet", "value", "eel", "subject", "sister"));
    call(MemoryTools.CORRECT, Map.of("id", first, "text", "lynx"));

    assertThat(call(MemoryTools.GET_FACT, Map.of("key", "pet")).findValuesAsText("value"))
        .containsExactlyInAnyOrder("dog", "lynx");
    assertThat(call(MemoryTools.GET_FACT, Map.of()).path("memories")).hasSize(3);
    assertThat(call(MemoryTools.HISTORY, Map.of("key", "pet")).findValuesAsText("status"))
        .containsExactly("current", "current", "superseded");
  }

  @Test
  void anExchangeYieldsAFactWhoseLineageLeadsBackToIt() throws IOException {
    call(
        MemoryTools.ADD_EXCHANGE,
        Map.of("user_message", "I live in Porto.", "answer", "Nice.", "conversation", "trip"));
    String id = memory.facts(ANN).list().get(0).id();

    JsonNode lineage = call(MemoryTools.LINEAGE, Map.of("id", id));

    assertThat(lineage.at("/memories/1/text").asText()).isEqualTo("I live in Porto.");
    assertThat(call(MemoryTools.LIST_RECENT, Map.of()).path("memories")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"key", "id"})
  void oneCallForgetsAFactWithItsEarlierValuesAndMentions(String by) throws IOException {
    memory.record(ANN, "I live in Leeds.", "Leeds is lovely.");
    memory.record(ANN, "I moved to Porto. I work at Globex.", "Enjoy Porto!");
    String id = memory.facts(ANN).get("location").orElseThrow().id();

    JsonNode result = call(MemoryTools.FORGET, Map.of(by, by.equals("id") ? id : "Location"));

    assertThat(result.path("erased_facts").asInt()).isEqualTo(2);
    assertThat(result.path("edited_episodes").asInt()).isEqualTo(4);
    assertThat(call(MemoryTools.LIST_RECENT, Map.of()).toString())
        .contains("Globex")
        .doesNotContain("Leeds", "Porto");
    assertThat(memory.facts(ANN).history())
        .singleElement()
        .matches(f -> f.key().equals("employer"));
  }

  @Test
  void oneOfAKeysValuesIsForgottenAndAVagueCallErasesNothing() throws IOException {
    memory.record(ANN, "I'm allergic to nuts and soy.", "Noted.");

    call(MemoryTools.FORGET, Map.of("key", "allergy", "value", "SOY"));

    assertThat(MemoryTools.FORGET.call(ann, "{}").text()).contains("either");
    assertThat(MemoryTools.FORGET.call(ann, "{\"key\":\"allergy\",\"value\":\"egg\"}").text())
        .contains("No fact has this key and value");
    assertThat(call(MemoryTools.GET_FACT, Map.of()).findValuesAsText("value"))
        .containsExactly("nuts");
  }

  @Test
  void anotherOwnersIdReachesNothing() {
    MemoryScope bob = MemoryScope.user("bob");
    String id = "{\"id\": \"" + memory.facts(bob).put("pet", "cat").id() + "\"";

    assertThat(MemoryTools.FORGET.call(ann, id + "}").isError()).isTrue();
    assertThat(MemoryTools.LINEAGE.call(ann, id + "}").isError()).isTrue();
    assertThat(MemoryTools.CORRECT.call(ann, id + ", \"text\": \"dog\"}").isError()).isTrue();
    assertThat(memory.facts(bob).get("pet").orElseThrow().value()).isEqualTo("cat");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"query": "a"                        | not valid JSON
          ["a"]                                | not an object
          {}                                   | "query" is missing
          {"query": null}                      | "query" is missing
          {"query": ["a"]}                     | takes one value
          {"query": "a", "user": "bob"}        | no argument "user"
          {"query": "a", "limit": 0}           | from 1 to 50
          {"query": "a", "limit": "many"}      | from 1 to 50
          {"query": "a", "limit": 4294967297}  | from 1 to 50
          """)
  void badArgumentsSayWhatToSendInstead(String arguments, String advice) {
    ToolResult result = MemoryTools.RECALL.call(ann, arguments);

    assertThat(result.isError()).isTrue();
    assertThat(result.text()).contains(advice);
  }

  @Test
  void aLongListingIsCutAndSaysByHowMuch() throws IOException {
    for (int i = 0; i < 50; i++) {
      memory.record(ANN, EpisodeDraft.event("word ".repeat(2_000)));
    }

    JsonNode listing = call(MemoryTools.LIST_RECENT, Map.of("limit", 50));

    assertThat(listing.toString()).hasSizeLessThan(Listing.MAX_CHARS + 200);
    assertThat(listing.path("memories").size() + listing.path("left_out").asInt()).isEqualTo(50);
  }

  @Test
  void theStepsOfAVeryLongRunFitInOneWriteBesideTheLongestQuestionAndAnswer() {
    String huge = "🛶 ".repeat(2_000);
    List<EpisodeDraft> steps = new ArrayList<>();
    for (int i = 0; i < 600; i++) {
      steps.addAll(Steps.toolCall("scan", huge, huge + i, false));
    }
    List<EpisodeDraft> turn = Steps.bounded(steps);

    assertThat(turn).hasSizeLessThan(Limits.EPISODES_PER_WRITE - 2);
    assertThat(turn.stream().mapToInt(step -> step.text().length()).sum())
        .isLessThan(Limits.CHARS_PER_WRITE - 2 * Limits.TEXT_CHARS);
    assertThat(turn).allMatch(step -> UTF_8.newEncoder().canEncode(step.text()));
    assertThat(turn.get(turn.size() - 1).text()).endsWith("599");
  }
}
