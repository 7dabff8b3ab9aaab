package dev.engram4j.internal.tasks;

import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.MemoryListener;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The model extractor within the engine. The model is scripted. */
class BackgroundExtractionTest {
  private static final MemoryScope CHAT = MemoryScope.user("ann").conversation("chat");
  private static final String MOVE = "Ich wohne jetzt in Köln.";
  private static final String NONE = "{\"facts\": []}";
  private static final String FOUND =
      """
      ```json
      {"facts": [{"message": 1, "quote": "wohne jetzt in Köln", "action": "put",
      "key": "location", "value": "Köln"}]}
      ```""";

  private final List<String> inputs = new CopyOnWriteArrayList<>();

  @Test
  void turnsAreBatchedAndTokensCounted() {
    AtomicInteger tokens = new AtomicInteger();
    MemoryListener counter =
        new MemoryListener() {
          @Override
          public void modelCalled(int inputTokens, int outputTokens) {
            tokens.addAndGet(inputTokens + outputTokens);
          }
        };
    try (Engram memory = replying(call -> NONE).listener(counter).build()) {
      for (int turn = 0; turn < 20; turn++) {
        memory.record(CHAT, "Message " + turn + ".", "Answer.");
      }
      memory.flush();

      assertThat(inputs).hasSizeBetween(2, 5);
      assertThat(String.join("", inputs).split("Message \\d+\\.", -1)).hasSize(21);
      await().untilAsserted(() -> assertThat(tokens).hasValue(110 * inputs.size()));
    }
  }

  @Test
  void theModelSeesTheCurrentValueAndSupersedesIt() {
    try (Engram memory = replying(call -> FOUND).build()) {
      memory.facts(CHAT).put("location", "Bonn");
      memory.record(CHAT, MOVE, "Schön!");
      memory.flush();

      assertThat(inputs).singleElement().asString().contains("Bonn");
      assertThat(memory.facts(CHAT).list()).extracting(SemanticFact::value).containsExactly("Köln");
    }
  }

  @Test
  void amongManyFactsTheModelIsGivenTheRelatedOnes() {
    try (Engram memory = replying(call -> NONE).build()) {
      for (int n = 0; n < 200; n++) {
        memory
            .facts(CHAT)
            .add(n == 100 ? "instrument" : "visited", n == 100 ? "viola" : "town " + n);
      }
      memory.record(CHAT, "I have sold the viola.", "Oh!");
      memory.flush();

      assertThat(inputs).singleElement().asString().contains("instrument").hasSizeLessThan(6_000);
    }
  }

  @Test
  void aReplyThatIsCutOffOrEmptyIsTriedAgain() {
    List<String> replies = List.of(FOUND.substring(0, 60), "", FOUND);
    try (Engram memory = replying(replies::get).build()) {
      memory.record(CHAT, MOVE, "Schön!");

      assertThatThrownBy(memory::flush).hasMessageContaining("cut off");
      assertThatThrownBy(memory::flush).hasMessageContaining("empty");
      memory.flush();
      assertThat(memory.facts(CHAT).get("location")).isPresent();
    }
  }

  @Test
  void threeFailuresEndTheAttemptsAcrossRestartsAndTheEpisodeIsKept(@TempDir Path folder) {
    EngramBuilder builder =
        replying(call -> "").notesOnHistory(1, 0).store(folder.resolve("memory.db").toString());
    try (Engram memory = builder.build()) {
      memory.record(CHAT, MOVE, "Schön!");
    }
    for (int attempt = 0; attempt < 3; attempt++) {
      try (Engram memory = builder.build()) {
        memory.facts(CHAT).list();
        assertThatThrownBy(memory::flush).hasMessageContaining("empty");
      }
    }
    try (Engram memory = builder.build()) {
      assertThat(memory.recall(CHAT.owner(), "Köln").asPrompt()).contains(MOVE);
      memory.flush();
    }
    assertThat(inputs).hasSize(3);
  }

  @Test
  void findingNoFactsIsNotTriedAgain() {
    try (Engram memory = replying(call -> NONE).build()) {
      memory.record(CHAT, "Hello.", "Hi.");
      memory.flush();
      memory.flush();
    }
    assertThat(inputs).hasSize(1);
  }

  private EngramBuilder replying(IntFunction<String> replies) {
    LanguageModel model =
        (instructions, input) -> {
          inputs.add(input);
          return LanguageModel.Reply.of(replies.apply(inputs.size() - 1), 100, 10);
        };
    return Engram.builder().inMemory().keywordOnly().model(model);
  }
}
