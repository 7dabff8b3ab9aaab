package dev.engram4j.testing;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.ForgetRequest;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolCaller;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;

/** A memory behind a framework, and the ways to talk to it that tests of forgetting share. */
public abstract class ForgettingFixture {
  protected static final MemoryScope ANN = MemoryScope.user("ann");
  protected static final MemoryScope MONDAY = ANN.conversation("monday");
  protected static final MemoryScope FRIDAY = ANN.conversation("friday");
  protected static final String PHONE =
      "My phone number is 07700 900123. The twins have just turned two.";
  protected static final String REQUEST = "Please delete my phone number.";
  static final String ALLERGY = "I'm allergic to peanuts.";
  static final String EVERYTHING = "Forget everything I said.";

  final Store store = Stores.inMemory();
  final SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");
  private final List<Engram> opened = new ArrayList<>();
  private final Map<Engram, ChatScript.Route> routes = new HashMap<>();
  protected Engram memory = open(settings -> {});
  private int conversations;

  private record Agent(Engram memory, MemoryScope scope, String source, boolean isTemporary)
      implements ToolCaller {}

  /** Returns a framework with a memory attached. */
  protected abstract ChatScript.Route route(Engram memory);

  @AfterEach
  void closeAll() {
    opened.forEach(Engram::close);
  }

  /** Runs a turn, and returns all that the model was sent. */
  protected String say(MemoryScope scope, String message) {
    return say(scope, message, "Noted.");
  }

  protected String say(MemoryScope scope, String message, String answer) {
    return say(memory, scope, message, answer);
  }

  protected String ask(String question) {
    memory.flush();
    return say(ANN.conversation("new-" + conversations++), question);
  }

  protected Engram open(Consumer<EngramBuilder> changes) {
    return open(store, changes);
  }

  Engram open(Store on, Consumer<EngramBuilder> changes) {
    EngramBuilder settings =
        Engram.builder()
            .store(on)
            .embedder(CachedMiniLm.INSTANCE)
            .clock(clock)
            .turnDeadline(Patiently.LIMIT);
    changes.accept(settings);
    Engram instance = settings.build();
    opened.add(instance);
    return instance;
  }

  String say(Engram to, MemoryScope scope, String message, String answer) {
    clock.advance(Duration.ofMinutes(1));
    List<String> prompts = new ArrayList<>();
    routeOf(to)
        .turn(
            scope,
            message,
            prompt -> {
              prompts.add(prompt);
              return answer;
            });
    return prompts.get(0);
  }

  ChatScript.Route routeOf(Engram instance) {
    return routes.computeIfAbsent(instance, this::route);
  }

  ForgetRequest.Outcome outcomeOf(String message) {
    return memory.recall(FRIDAY, message).forgetRequest().orElseThrow().outcome();
  }

  String tool(String name, String arguments) {
    return MemoryTool.standalone().stream()
        .filter(tool -> tool.name().equals(name))
        .findFirst()
        .orElseThrow()
        .call(new Agent(memory, ANN, "test", false), arguments)
        .text();
  }

  SemanticFact fact(String value) {
    return memory.facts(ANN).list().stream()
        .filter(fact -> fact.value().contains(value))
        .findFirst()
        .orElseThrow();
  }

  EpisodicEntry episode(String text) {
    return Recorded.episodes(memory, ANN).stream()
        .filter(one -> one.text().equals(text))
        .findFirst()
        .orElseThrow();
  }

  byte[] export(MemoryScope owner) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    memory.exportTo(owner, out);
    return out.toByteArray();
  }
}
