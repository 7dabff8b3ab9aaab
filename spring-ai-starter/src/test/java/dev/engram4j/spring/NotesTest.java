package dev.engram4j.spring;

import static dev.engram4j.stubs.NotesScript.ANN;
import static dev.engram4j.testing.Patiently.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.stubs.NotesScript;
import dev.engram4j.stubs.NotesStub;
import dev.engram4j.testing.Patiently;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Spring AI's real OpenAI client takes notes. */
class NotesTest {
  @AutoClose private final NotesStub stub = new NotesStub();

  @TempDir Path folder;

  private ApplicationContextRunner app(Duration timeout) {
    return new ApplicationContextRunner()
        .withUserConfiguration(App.AutoConfigured.class)
        .withBean(ChatModel.class, () -> Clients.openAiForNotes(stub.url(), timeout))
        .withPropertyValues(
            "engram4j.store=" + store(),
            "engram4j.embedder=none",
            "engram4j.turn-deadline=60s",
            "engram4j.extractor=model",
            "engram4j.model-name=" + NotesScript.CHEAP_MODEL);
  }

  private ApplicationContextRunner app() {
    return app(Patiently.LIMIT);
  }

  private String store() {
    return folder.resolve("memory.db").toString();
  }

  private void recordWithoutAModel() {
    try (Engram memory = Engram.builder().store(store()).keywordOnly().build()) {
      memory.record(ANN.conversation("monday"), "Ich wohne jetzt in Bremen.", "Gut.");
    }
  }

  @Test
  void theCheaperModelTakesNotesWhileChatsKeepTheirOwn() {
    app()
        .run(
            context -> {
              ChatClient client = context.getBean(ChatClient.Builder.class).build();
              new NotesScript(stub, context.getBean(Engram.class))
                  .chat(text -> App.withIds(client, "ann", "monday").user(text).call().content());
            });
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

  @Test
  void theMessagesOfHistoryThatWereReadAreCounted() {
    recordWithoutAModel();
    app()
        .run(
            context -> {
              MeterRegistry meters = new SimpleMeterRegistry();
              context.getBean(MeterBinder.class).bindTo(meters);

              context.getBean(Engram.class).admin().takeNotes(ProgressListener.NONE);

              await()
                  .until(() -> meters.get("engram4j.history.read").functionCounter().count() == 1);
            });
  }

  @Test
  void historyIsNotReadWithoutTokens() {
    recordWithoutAModel();
    app()
        .withPropertyValues("engram4j.notes-on-history.tokens-per-day=0")
        .run(context -> context.getBean(Engram.class).admin().takeNotes(ProgressListener.NONE));

    assertThat(stub.requests()).isEmpty();
  }

  @Test
  void aRateThatIsNotPositiveStopsTheApplication() {
    app()
        .withPropertyValues("engram4j.notes-on-history.calls-per-minute=-1")
        .run(context -> assertThat(context).getFailure().hasMessageContaining("engram4j.*"));
  }

  @Test
  void aModelsNameThatNothingUsesIsWarnedOf() {
    try (Logs logs = new Logs()) {
      app().run(context -> assertThat(logs.containing("engram4j.model-name")).isEmpty());
      app()
          .withPropertyValues("engram4j.extractor=local")
          .run(context -> assertThat(logs.containing("engram4j.model-name")).hasSize(1));
    }
  }
}
