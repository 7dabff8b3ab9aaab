package dev.engram4j.langchain4j;

import dev.engram4j.testing.ChatScript;
import dev.engram4j.testing.SettableClock;
import dev.langchain4j.data.message.AiMessage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ChatScriptsTest extends ServiceFixture {
  @ParameterizedTest
  @MethodSource("dev.engram4j.testing.ChatScript#all")
  void theModelIsSentWhatTheScriptExpects(ChatScript script) {
    SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");
    restart(settings().clock(clock));
    Assistant assistant = assistant();

    script.play(
        memory,
        clock,
        (scope, message, answer) -> {
          model.then(() -> AiMessage.from(answer.apply(model.lastPrompt())));
          assistant.chat(scope, message);
        });
  }
}
