package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Starting where the memory is a mock, or where no file lasts. */
class StartUpTest extends AppTestBase {
  private ApplicationContextRunner app() {
    return new ApplicationContextRunner()
        .withUserConfiguration(App.AutoConfigured.class)
        .withBean(ChatModel.class, provider::chatModel)
        .withPropertyValues("engram4j.turn-deadline=60s");
  }

  @Test
  void aMockedMemoryFailsNeitherTheContextNorACall() {
    // Answers null to everything, as @MockitoBean's does.
    Engram mock =
        (Engram)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Engram.class},
                (proxy, method, arguments) ->
                    method.getDeclaringClass() == Object.class
                        ? method.invoke(this, arguments)
                        : null);

    app()
        .withBean(Engram.class, () -> mock)
        .run(
            context -> {
              ChatClient client = context.getBean(ChatClient.Builder.class).build();

              assertThat(App.withIds(client, "ann", "chat").user(ALLERGY).call().content())
                  .isEqualTo("Noted.");
              context.getBean(ChatMemory.class).clear("chat");
              assertThat(context.getBean(ChatMemory.class).get("chat")).isEmpty();
            });
  }

  @Test
  void onACloudPlatformTheStoreMustBeNamed() {
    ApplicationContextRunner cloud =
        app().withPropertyValues("spring.main.cloud-platform=kubernetes");

    cloud.run(
        context -> assertThat(context).getFailure().hasStackTraceContaining("Set engram4j.store"));
    assertThat(Path.of("engram4j.db")).doesNotExist();
    cloud
        .withPropertyValues("engram4j.store=" + folder.resolve("memory.db"))
        .run(context -> assertThat(context).hasNotFailed());
    cloud
        .withBean(EngramBuilderCustomizer.class, () -> EngramBuilder::inMemory)
        .run(context -> assertThat(context).hasNotFailed());
  }
}
