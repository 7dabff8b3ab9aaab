package dev.engram4j.langchain4j;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.MemoryScope;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Flow;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** LangChain4j 1.11 has no asynchronous services. */
@Tag("asynchronous")
class AsynchronousServicesTest extends ServiceFixture {
  interface Asynchronous {
    CompletableFuture<String> chat(@MemoryId MemoryScope id, @UserMessage String text);
  }

  interface Reactive {
    Flow.Publisher<String> chat(@MemoryId MemoryScope id, @UserMessage String text);
  }

  private AiServices<Asynchronous> asynchronous() {
    return AiServices.builder(Asynchronous.class).chatModel(model).tools(longTerm().readTools());
  }

  @ParameterizedTest
  @EnumSource
  void aFutureRecallsCallsToolsAndRecords(Route route) throws Exception {
    LongTermMemory longTerm = longTerm();
    Asynchronous service =
        (route == Route.ATTACHED
                ? longTerm.attach(asynchronous())
                : asynchronous()
                    .chatMemoryProvider(longTerm.chatMemoryProvider())
                    .contentRetriever(longTerm.contentRetriever()))
            .build();
    service.chat(MONDAY, ALLERGY).get(60, SECONDS);
    model.thenCall("memory_list_recent", "{}").thenSay("Peanuts.");

    assertThat(service.chat(FRIDAY, DINNER).get(60, SECONDS)).isEqualTo("Peanuts.");

    assertThat(model.lastPrompt()).containsOnlyOnce("<memory>").contains("\"memories\"");
    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Peanuts.");
    assertThat(window(FRIDAY)).hasSize(4);
  }

  @Test
  void manyFuturesInOneConversationEachKeepTheirOwnTurn() {
    Asynchronous service = longTerm().window(100).attach(asynchronous()).build();

    IntStream.range(0, 12)
        .mapToObj(i -> service.chat(MONDAY, "Question " + i))
        .toList()
        .forEach(answer -> answer.orTimeout(60, SECONDS).join());

    assertThat(recorded(MONDAY)).hasSize(24).containsOnlyOnce("Question 0", "Question 11");
    assertThat(Prompts.texts(window(MONDAY))).isEqualTo(recorded(MONDAY));
  }

  @Test
  void aPublisherRecallsCallsToolsAndRecords() throws Exception {
    memory.record(MONDAY, ALLERGY, "Noted.");
    try (OpenAiStub stub = new OpenAiStub()) {
      stub.thenCall("1", "memory_list_recent", "{}");
      stub.thenSay("Peanuts.");
      AiServices<Reactive> builder =
          AiServices.builder(Reactive.class)
              .tools(longTerm().readTools())
              .streamingChatModel(
                  OpenAiStreamingChatModel.builder().baseUrl(stub.url()).modelName("stub").build());
      CompletableFuture<Void> done = new CompletableFuture<>();

      longTerm().attach(builder).build().chat(FRIDAY, DINNER).subscribe(completing(done));
      done.get(60, SECONDS);

      assertThat(stub.requests.get(1).toString()).containsOnlyOnce("<memory>");
    }
    assertThat(recorded(FRIDAY)).containsExactly(DINNER, "Peanuts.");
    assertThat(window(FRIDAY)).hasSize(4);
  }

  private static Flow.Subscriber<String> completing(CompletableFuture<Void> done) {
    return new Flow.Subscriber<>() {
      @Override
      public void onSubscribe(Flow.Subscription subscription) {
        subscription.request(Long.MAX_VALUE);
      }

      @Override
      public void onNext(String token) {}

      @Override
      public void onError(Throwable error) {
        done.completeExceptionally(error);
      }

      @Override
      public void onComplete() {
        done.complete(null);
      }
    };
  }

  @Test
  void theCallersThreadNeverWaitsForTheMemory() throws Exception {
    CompletableFuture<Thread> recalledOn = new CompletableFuture<>();
    LongTermMemory longTerm =
        longTerm().onRecall((scope, found) -> recalledOn.complete(Thread.currentThread()));

    longTerm.attach(asynchronous()).build().chat(MONDAY, "Hello").get(60, SECONDS);

    assertThat(recalledOn.get()).isNotSameAs(Thread.currentThread());
  }
}
