package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.testing.ChatScript;
import dev.engram4j.testing.ForgettingScenarios;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;

class ForgettingInChatTest extends ForgettingScenarios {
  private final List<String> prompts = new CopyOnWriteArrayList<>();

  record Verdict(boolean isUrgent) {}

  @Override
  protected ChatScript.Route route(Engram memory) {
    EngramAdvisor advisor = EngramAdvisor.builder(memory).build();
    return (scope, message, answer) ->
        in(scope, advisor.attach(ChatClient.builder(model(answer))).build())
            .messages(new UserMessage(message))
            .call()
            .content();
  }

  @Test
  void aRequestHoldsInACallForDataAndTheNextCallIsToldTheSame() {
    say(MONDAY, PHONE);

    in(MONDAY, client("{\"isUrgent\":false}").build()).user(REQUEST).call().entity(Verdict.class);

    assertThat(say(MONDAY, REQUEST)).contains("is now forgotten").doesNotContain("900123");
    assertThat(memory.forgetRequests(ANN)).hasSize(1);
  }

  @Test
  void aRequestHoldsWhenItsStreamIsStopped() {
    say(MONDAY, PHONE);

    in(MONDAY, client("Done").build()).user(REQUEST).stream().content().blockFirst();

    assertThat(ask("What is my phone number?")).doesNotContain("900123");
  }

  @ParameterizedTest
  @CsvSource({"true, false", "true, true", "false, false", "false, true"})
  @SuppressWarnings("removal") // Spring AI 2.1 deprecates its chat memory, which applications have.
  void aRequestHoldsInTheStockAdvisorsWindow(boolean isInOurStore, boolean erases) {
    memory = open(settings -> settings.eraseOnRequest(erases));
    ChatMemory windows =
        isInOurStore ? EngramChatMemory.of(memory, 20) : MessageWindowChatMemory.builder().build();
    ChatClient client =
        client("Noted.").defaultAdvisors(MessageChatMemoryAdvisor.builder(windows).build()).build();

    for (String message :
        List.of(
            "I keep hens.",
            PHONE,
            "I had a miscarriage.",
            "Please forget what I said about the miscarriage.",
            REQUEST,
            "How old are the twins?")) {
      in(MONDAY, client).user(message).call().content();
      memory.flush();
    }

    assertThat(prompts.get(4)).doesNotContain("900123", "miscarriage");
    assertThat(prompts.get(5))
        .contains("hens", "turned two")
        .doesNotContain("900123", "miscarriage");
  }

  @Test
  void aRequestHoldsInAHistoryThatTheApplicationSends() {
    ChatClient client =
        EngramAdvisor.builder(memory)
            .windowSize(0)
            .build()
            .attach(ChatClient.builder(model(prompt -> "Noted.")))
            .build();
    List<Message> history = new ArrayList<>();

    for (String message : List.of("I keep hens.", PHONE, REQUEST, "How old are the twins?")) {
      history.add(new UserMessage(message));
      history.add(
          new AssistantMessage(in(MONDAY, client).messages(List.copyOf(history)).call().content()));
    }

    assertThat(prompts.get(2)).doesNotContain("900123");
    assertThat(prompts.get(3)).contains("hens", "turned two").doesNotContain("900123");
  }

  @Test
  void theResponseSaysWhatARequestCoveredAndACallThatStoresNothingMakesNone() {
    say(MONDAY, PHONE);
    ChatClient client = client("Done.").build();
    in(FRIDAY, client)
        .user(REQUEST)
        .advisors(call -> call.param(EngramParams.RECORD, false))
        .call()
        .content();
    assertThat(memory.forgetRequests(ANN)).isEmpty();

    Object found =
        in(FRIDAY, client)
            .user(REQUEST)
            .call()
            .chatClientResponse()
            .context()
            .get(EngramParams.RECOLLECTION);

    ForgetRequest request = ((Recollection) found).forgetRequest().orElseThrow();
    assertThat(request.outcome()).isEqualTo(ForgetRequest.Outcome.WITHHELD);
    assertThat(request.covered().episodes()).extracting(EpisodicEntry::text).containsExactly(PHONE);
  }

  private ChatClient.Builder client(String answer) {
    return EngramAdvisor.builder(memory)
        .build()
        .attach(ChatClient.builder(model(prompt -> answer)));
  }

  @SuppressWarnings("removal")
  private static ChatClient.ChatClientRequestSpec in(MemoryScope scope, ChatClient client) {
    return client
        .prompt()
        .advisors(
            call ->
                call.param(EngramParams.SCOPE, scope)
                    .param(ChatMemory.CONVERSATION_ID, scope.conversation().orElseThrow()));
  }

  private ChatModel model(UnaryOperator<String> answer) {
    return new ChatModel() {
      @Override
      public ChatResponse call(Prompt prompt) {
        prompts.add(prompt.getContents());
        return new ChatResponse(
            List.of(new Generation(new AssistantMessage(answer.apply(prompt.getContents())))));
      }

      @Override
      public Flux<ChatResponse> stream(Prompt prompt) {
        return Flux.just(call(prompt)).concatWith(Flux.never());
      }
    };
  }
}
