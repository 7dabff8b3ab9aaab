package dev.engram4j.spring;

import dev.engram4j.MemoryScope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.DefaultToolDefinition;
import org.springframework.ai.tool.definition.ToolDefinition;
import org.springframework.ai.tool.execution.ToolExecutionException;

/** Gives each test a fresh store and closes the applications that it starts. */
abstract class AppTestBase {
  static final MemoryScope ANN = MemoryScope.user("ann");
  static final String ALLERGY = "I'm allergic to peanuts.";
  static final String DIET = "Is there anything I can't eat?";

  final Provider provider = Provider.INSTANCE;
  private final List<App> apps = new ArrayList<>();

  @TempDir Path folder;

  /** The two ways to make a call. */
  enum Mode {
    PLAIN,
    STREAMED;

    String send(ChatClient.ChatClientRequestSpec call) {
      return this == PLAIN
          ? call.call().content()
          : call.stream().content().collect(Collectors.joining()).block();
    }

    Map<String, Object> contextOf(ChatClient.ChatClientRequestSpec call) {
      return (this == PLAIN
              ? call.call().chatClientResponse()
              : call.stream().chatClientResponse().blockLast())
          .context();
    }
  }

  App start(String... properties) {
    App app = new App(folder.resolve("memory.db"), properties);
    apps.add(app);
    return app;
  }

  App restart(App app, String... properties) {
    app.close();
    return start(properties);
  }

  @AfterEach
  void stop() {
    apps.forEach(App::close);
    provider.reset();
  }

  static Consumer<ChatClient.AdvisorSpec> param(String name, Object value) {
    return call -> call.param(name, value);
  }

  /** Returns a tool that is handed its arguments as they were sent. */
  static ToolCallback tool(String name, UnaryOperator<String> body) {
    return new ToolCallback() {
      @Override
      public ToolDefinition getToolDefinition() {
        return new DefaultToolDefinition(name, name, "{\"type\":\"object\",\"properties\":{}}");
      }

      @Override
      public String call(String arguments) {
        try {
          return body.apply(arguments);
        } catch (IllegalStateException e) {
          throw new ToolExecutionException(getToolDefinition(), e);
        }
      }
    };
  }

  /** Offers tools by the one method that both lines have. */
  @SuppressWarnings({"deprecation", "removal"})
  static ChatClient.ChatClientRequestSpec with(
      ChatClient.ChatClientRequestSpec call, ToolCallback... tools) {
    return call.toolCallbacks(tools);
  }

  static List<String> textsOf(List<Message> messages) {
    return messages.stream().map(Message::getText).toList();
  }
}
