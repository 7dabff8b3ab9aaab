package dev.engram4j.spring;

import dev.engram4j.Engram;
import dev.engram4j.testing.ChatScript;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.SettableClock;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;

class ChatScriptsTest {
  @ParameterizedTest
  @MethodSource("dev.engram4j.testing.ChatScript#all")
  void theModelIsSentWhatTheScriptExpects(ChatScript script) {
    SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");
    try (Engram memory =
        Engram.builder()
            .inMemory()
            .embedder(App.EMBEDDER)
            .clock(clock)
            .turnDeadline(Patiently.LIMIT)
            .build()) {
      EngramAdvisor advisor = EngramAdvisor.builder(memory).build();

      script.play(
          memory,
          clock,
          (scope, message, answer) -> {
            ChatClient client = advisor.attach(ChatClient.builder(answering(answer))).build();
            App.withIds(client, scope.ownerId(), scope.conversation().orElseThrow())
                .messages(new UserMessage(message))
                .call()
                .content();
          });
    }
  }

  private static ChatModel answering(UnaryOperator<String> answer) {
    return prompt ->
        new ChatResponse(
            List.of(new Generation(new AssistantMessage(answer.apply(prompt.getContents())))));
  }
}
