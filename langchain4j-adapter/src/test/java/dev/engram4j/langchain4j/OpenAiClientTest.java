package dev.engram4j.langchain4j;

import static dev.engram4j.testing.Patiently.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.MemoryListener;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.langchain4j.model.openai.OpenAiEmbeddingModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenAiClientTest extends ServiceFixture {
  private OpenAiStub stub;

  @BeforeEach
  void startStub() throws IOException {
    stub = new OpenAiStub();
  }

  @AfterEach
  void stopStub() {
    memory.close(); // Its background work may still call the stub.
    stub.close();
  }

  private ChatModel client() {
    return OpenAiChatModel.builder().baseUrl(stub.url()).modelName("stub").maxRetries(0).build();
  }

  private AiServices<Assistant> streaming(int window) {
    StreamingChatModel client =
        OpenAiStreamingChatModel.builder().baseUrl(stub.url()).modelName("stub").build();
    return longTerm().window(window).attach(builder().streamingChatModel(client));
  }

  @Test
  void theStubRefusesAResultWithoutItsCall() {
    ChatMessage orphan = ToolExecutionResultMessage.from("1", "check", "free");

    assertThatThrownBy(() -> client().chat(UserMessage.from("Hello"), orphan))
        .hasMessageContaining("a call for each result");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 20})
  void streamedToolCallsMakeHistoriesThatAProviderAcceptsAcrossRestarts(int window) {
    memory.record(MONDAY, ALLERGY, "Noted.");

    for (int turn = 0; turn < 3; turn++) {
      stub.thenCall("a" + turn, "check", "{\"room\": 1}");
      stub.thenCall("b" + turn, "check", "{\"room\": 13}");
      stub.thenSay("Take room 1.");
      assertThat(Assistant.join(streaming(window).build().stream(FRIDAY, "Where can I eat?")))
          .isEqualTo("Take room 1.");
      restart();
    }

    assertThat(stub.requests)
        .hasSize(9)
        .allSatisfy(request -> assertThat(request.toString()).containsOnlyOnce("<memory>"));
    assertThat(OpenAiStub.history(stub.requests.get(8))).hasSize(window == 3 ? 12 : 18);
    assertThat(recorded(FRIDAY)).hasSize(6);
  }

  @Test
  void aCancelledStreamKeepsOnlyTheUsersWords() throws Exception {
    stub.thenSay("Half an answer");
    CompletableFuture<Void> cancelled = new CompletableFuture<>();
    Assistant assistant = streaming(20).build();

    assistant.stream(MONDAY, "First")
        .onPartialResponseWithContext(
            (partial, context) -> {
              context.streamingHandle().cancel();
              cancelled.complete(null);
            })
        .ignoreErrors()
        .start();
    cancelled.get(60, SECONDS);
    stub.thenSay("A whole answer");
    Assistant.join(assistant.stream(MONDAY, "Second"));

    assertThat(recorded(MONDAY)).containsExactly("First", "Second", "A whole answer");
    assertThat(window(MONDAY)).hasSize(3);
  }

  @Test
  void theApplicationsModelExtractsFactsInOneCallForSeveralTurnsAndItsTokensAreCounted() {
    AtomicInteger tokens = new AtomicInteger();
    MemoryListener counter =
        new MemoryListener() {
          @Override
          public void modelCalled(int inputTokens, int outputTokens) {
            tokens.addAndGet(inputTokens + outputTokens);
          }
        };
    restart(settings().model(LangChain4jModels.languageModel(client())).listener(counter));
    stub.thenSay(
        """
        {"facts": [{"message": 1, "quote": "Ich wohne jetzt in Bremen", "action": "put",
          "subject": "user", "key": "city", "value": "Bremen", "text": "Wohnt in Bremen."}]}
        """);

    assistant().chat(MONDAY, "Ich wohne jetzt in Bremen.");
    assistant().chat(MONDAY, "Wie wird das Wetter?");
    memory.flush();

    assertThat(memory.facts(ANN).get("city").orElseThrow().value()).isEqualTo("Bremen");
    assertThat(stub.requests).singleElement().asString().contains("Bremen", "Wetter");
    await().untilAsserted(() -> assertThat(tokens).hasValue(77));
    assertThat(recorded(ANN)).hasSize(4);
  }

  @Test
  void anyEmbeddingModelFindsWhatStandsAtTheEndOfALongText() {
    EmbeddingModel client =
        OpenAiEmbeddingModel.builder().baseUrl(stub.url()).modelName("stub").build();
    Embedder embedder = LangChain4jModels.embedder("stub/2", client);
    restart(settings().inMemory().embedder(embedder));
    assistant().chat(MONDAY, "It rained all day. ".repeat(300) + "Then we bought a green kayak.");
    memory.flush();

    assistant().chat(FRIDAY, "Which boat?");

    assertThat(model.lastPrompt()).contains("green kayak");
    assertThat(embedder.embed(List.of("\u200b")).get(0).passages()).isEmpty();
  }
}
