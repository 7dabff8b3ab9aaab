package dev.engram4j.langchain4j;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.CachedMiniLm;
import dev.engram4j.testing.Patiently;
import dev.engram4j.testing.Recorded;
import dev.langchain4j.agent.tool.P;
import dev.langchain4j.agent.tool.Tool;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.service.AiServices;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A real memory on SQLite with the real embedder, and a scripted model. */
abstract class ServiceFixture {
  static final MemoryScope ANN = MemoryScope.user("ann");
  static final MemoryScope MONDAY = ANN.conversation("monday");
  static final MemoryScope FRIDAY = ANN.conversation("friday");
  static final String ALLERGY = "I'm allergic to peanuts.";
  static final String DINNER = "Is there anything I can't eat?";

  /** The two ways of wiring a service. */
  enum Route {
    ATTACHED,
    PAIR
  }

  /** The application's own tools. */
  static class Rooms {
    @Tool
    String check(@P("room") int room) {
      if (room == 13) {
        throw new IllegalStateException("room 13 is flooded");
      }
      return "room " + room + " is free";
    }
  }

  @TempDir Path folder;
  final ScriptedModel model = new ScriptedModel();
  Engram memory;

  @BeforeEach
  void open() {
    memory = settings().build();
  }

  @AfterEach
  void close() {
    memory.close();
  }

  EngramBuilder settings() {
    return Engram.builder()
        .store(folder.resolve("memory.db").toString())
        .embedder(CachedMiniLm.INSTANCE)
        .turnDeadline(Patiently.LIMIT);
  }

  void restart() {
    restart(settings());
  }

  void restart(EngramBuilder settings) {
    memory.close();
    memory = settings.build();
  }

  LongTermMemory longTerm() {
    return LongTermMemory.of(memory);
  }

  AiServices<Assistant> builder() {
    return AiServices.builder(Assistant.class)
        .chatModel(model)
        .streamingChatModel(model.streaming())
        .tools(new Rooms());
  }

  Assistant assistant() {
    return longTerm().attach(builder()).build();
  }

  Assistant assistant(Route route) {
    return assistant(route, longTerm());
  }

  Assistant assistant(Route route, LongTermMemory longTerm) {
    return route == Route.ATTACHED
        ? longTerm.attach(builder()).build()
        : builder()
            .chatMemoryProvider(longTerm.chatMemoryProvider())
            .contentRetriever(longTerm.contentRetriever())
            .build();
  }

  /** Returns a scope's episodes, oldest first. */
  List<EpisodicEntry> episodes(MemoryScope scope) {
    return Recorded.episodes(memory, scope);
  }

  List<String> recorded(MemoryScope scope) {
    return Recorded.texts(memory, scope);
  }

  List<ChatMessage> window(Object memoryId) {
    return longTerm().chatMemoryStore().getMessages(memoryId);
  }
}
