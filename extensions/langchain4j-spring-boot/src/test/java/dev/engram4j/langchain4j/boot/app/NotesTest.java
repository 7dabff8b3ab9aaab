package dev.engram4j.langchain4j.boot.app;

import dev.engram4j.Engram;
import dev.engram4j.spring.EngramAutoConfiguration;
import dev.engram4j.stubs.NotesScript;
import dev.engram4j.stubs.NotesStub;
import dev.engram4j.testing.Patiently;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** LangChain4j's real OpenAI client takes notes. */
class NotesTest {
  @AutoClose private final NotesStub stub = new NotesStub();

  private ApplicationContextRunner app(Duration timeout) {
    ChatModel client =
        OpenAiChatModel.builder()
            .baseUrl(stub.url())
            .modelName(NotesScript.CHAT_MODEL)
            .temperature(NotesScript.TEMPERATURE)
            .timeout(timeout)
            .maxRetries(0)
            .build();
    return new ApplicationContextRunner()
        .withUserConfiguration(Application.class)
        .withBean(ChatModel.class, () -> client)
        .withPropertyValues(
            "spring.autoconfigure.exclude=" + EngramAutoConfiguration.class.getName(),
            "engram4j.in-memory=true",
            "engram4j.embedder=none",
            "engram4j.turn-deadline=60s",
            "engram4j.default-user=ann",
            "engram4j.extractor=model",
            "engram4j.model-name=" + NotesScript.CHEAP_MODEL);
  }

  @Test
  void theCheaperModelTakesNotesWhileChatsKeepTheirOwn() {
    app(Patiently.LIMIT)
        .run(
            context ->
                new NotesScript(stub, context.getBean(Engram.class))
                    .chat(text -> context.getBean(Assistant.class).chat("monday", text)));
  }

  @Test
  void notesArriveThroughTimeoutsRateLimitsAndRepliesThatAreCutOff() {
    app(NotesScript.SHORT_TIMEOUT)
        .run(
            context -> {
              var script = new NotesScript(stub, context.getBean(Engram.class));
              script.meetEachFault();
              script.meetAllFaultsInARow();
            });
  }
}
