package dev.engram4j.spring;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.Embedder;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Recorded;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.model.chat.client.autoconfigure.ChatClientAutoConfiguration;
import org.springframework.ai.model.chat.memory.autoconfigure.ChatMemoryAutoConfiguration;
import org.springframework.ai.model.tool.autoconfigure.ToolCallingAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;

/** An application with the starter, a SQLite file, the real embedder and the scripted provider. */
final class App implements AutoCloseable {
  static final Embedder EMBEDDER = CachedMiniLm.INSTANCE;

  private final AnnotationConfigApplicationContext context =
      new AnnotationConfigApplicationContext();

  App(Path store, String... properties) {
    TestPropertyValues.of(
            "engram4j.store=" + store, "engram4j.turn-deadline=60s", "engram4j.fail-turns=true")
        .and(properties)
        .applyTo(context);
    context.registerBean(ChatModel.class, Provider.INSTANCE::chatModel);
    context.registerBean(Embedder.class, () -> EMBEDDER, bean -> bean.setDestroyMethodName(""));
    context.register(AutoConfigured.class);
    context.refresh();
  }

  @ImportAutoConfiguration({
    EngramAutoConfiguration.class,
    ToolCallingAutoConfiguration.class,
    ChatClientAutoConfiguration.class,
    ChatMemoryAutoConfiguration.class
  })
  static class AutoConfigured {}

  <T> T bean(Class<T> type) {
    return context.getBean(type);
  }

  Object bean(String name) {
    return context.getBean(name);
  }

  ChatClient.Builder builder() {
    return bean(ChatClient.Builder.class);
  }

  Engram memory() {
    return bean(Engram.class);
  }

  /** Starts a call with those of the two ids that are not null. */
  ChatClient.ChatClientRequestSpec as(String user, String conversation) {
    return withIds(builder().build(), user, conversation);
  }

  static ChatClient.ChatClientRequestSpec withIds(
      ChatClient client, String user, String conversation) {
    return client
        .prompt()
        .advisors(
            call -> {
              Optional.ofNullable(user).ifPresent(id -> call.param("engram4j_user_id", id));
              Optional.ofNullable(conversation)
                  .ifPresent(id -> call.param(ChatMemory.CONVERSATION_ID, id));
            });
  }

  /** Sends a message and returns what the model was sent for it. */
  Provider.Sent say(String user, String conversation, String text) {
    as(user, conversation).messages(new UserMessage(text)).call().content();
    return Provider.INSTANCE.last();
  }

  /** Returns a scope's episodes, oldest first. */
  List<EpisodicEntry> episodes(MemoryScope scope) {
    return Recorded.episodes(memory(), scope);
  }

  List<String> texts(MemoryScope scope) {
    return Recorded.texts(memory(), scope);
  }

  List<Message> window(MemoryScope conversation) {
    return bean(EngramChatMemory.class).get(conversation);
  }

  @Override
  public void close() {
    context.close();
  }
}
