package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.testing.ChatScript;
import dev.engram4j.testing.ForgettingScenarios;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.service.AiServices;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForgettingInChatTest extends ForgettingScenarios {
  private final ScriptedModel model = new ScriptedModel();

  @Override
  protected ChatScript.Route route(Engram memory) {
    Assistant assistant = LongTermMemory.of(memory).attach(service()).build();
    return (scope, message, answer) -> {
      model.then(() -> AiMessage.from(answer.apply(model.lastPrompt())));
      assistant.chat(scope, message);
    };
  }

  @Test
  void aRequestHoldsInACallForDataAndTheNextCallIsToldTheSame() {
    say(MONDAY, PHONE);
    model.thenSay("{\"room\":1}");

    LongTermMemory.of(memory).attach(service()).build().extract(MONDAY, REQUEST);

    assertThat(say(MONDAY, REQUEST)).contains("is now forgotten").doesNotContain("900123");
    assertThat(memory.forgetRequests(ANN)).hasSize(1);
  }

  @Test
  void aRequestHoldsWhenItsStreamNeverEnds() {
    say(MONDAY, PHONE);
    StreamingChatModel silent =
        new StreamingChatModel() {
          @Override
          public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
            handler.onPartialResponse("Do");
          }
        };

    Assistant.start(
            LongTermMemory.of(memory).attach(service().streamingChatModel(silent)).build().stream(
                MONDAY, REQUEST))
        .cancel(true);

    assertThat(ask("What is my phone number?")).doesNotContain("900123");
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  void aRequestHoldsInTheApplicationsWindowAndWithARetriever(boolean isInOurStore, boolean erases) {
    memory = open(settings -> settings.eraseOnRequest(erases));
    LongTermMemory longTerm = LongTermMemory.of(memory);
    Assistant assistant =
        isInOurStore
            ? service()
                .chatMemoryProvider(longTerm.chatMemoryProvider())
                .contentRetriever(longTerm.contentRetriever())
                .build()
            : longTerm
                .attach(
                    service().chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(20)))
                .build();
    List<String> prompts = new ArrayList<>();

    for (String message :
        List.of(
            "I keep hens.",
            PHONE,
            "I had a miscarriage.",
            "Please forget what I said about the miscarriage.",
            REQUEST,
            "How old are the twins?")) {
      assistant.chat(MONDAY, message);
      prompts.add(model.lastPrompt());
      memory.flush();
    }

    assertThat(prompts.get(4)).contains("is now forgotten").doesNotContain("900123", "miscarriage");
    assertThat(prompts.get(5))
        .contains("hens", "turned two")
        .doesNotContain("900123", "miscarriage");
    assertThat(memory.forgetRequests(ANN)).hasSize(2);
  }

  @Test
  void theListenerIsToldWhatARequestCovered() {
    say(MONDAY, PHONE);
    List<ForgetRequest> heard = new ArrayList<>();

    LongTermMemory.of(memory)
        .onRecall((scope, found) -> found.forgetRequest().ifPresent(heard::add))
        .attach(service())
        .build()
        .chat(FRIDAY, REQUEST);

    assertThat(heard)
        .extracting(ForgetRequest::outcome)
        .containsExactly(ForgetRequest.Outcome.WITHHELD);
    assertThat(heard.get(0).covered().episodes())
        .extracting(EpisodicEntry::text)
        .containsExactly(PHONE);
  }

  private AiServices<Assistant> service() {
    return AiServices.builder(Assistant.class).chatModel(model);
  }
}
