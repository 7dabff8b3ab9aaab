package dev.engram4j;

import dev.engram4j.internal.chat.CompletedTurn;
import dev.engram4j.internal.engine.Engine;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.SettableClock;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A keyword-only memory in a fresh SQLite file, under a frozen clock. */
abstract class OnSqlite {
  static final MemoryScope ANN = MemoryScope.user("ann");

  @TempDir Path folder;
  final SettableClock clock = new SettableClock("2026-03-01T12:00:00Z");
  Engram memory;

  private final List<Engram> opened = new ArrayList<>();

  @BeforeEach
  void openMemory() {
    memory = open(builder -> builder);
  }

  @AfterEach
  void closeAll() {
    opened.forEach(Engram::close);
  }

  String location() {
    return folder.resolve("memory.db").toString();
  }

  /** Opens another instance on the same file. */
  Engram open(UnaryOperator<EngramBuilder> settings) {
    Engram instance =
        settings
            .apply(
                Engram.builder()
                    .store(location())
                    .keywordOnly()
                    .clock(clock)
                    .failTurns(true)
                    .turnDeadline(Duration.ofMinutes(1)))
            .build();
    opened.add(instance);
    return instance;
  }

  void restart() {
    memory.close();
    openMemory();
  }

  /** Completes a turn as an adapter does. */
  Turn chat(MemoryScope scope, String question, String answer, int maxMessages) {
    return Engine.of(memory)
        .gateway()
        .after(
            new CompletedTurn(
                scope,
                Names.random(),
                List.of(EpisodeDraft.user(question), EpisodeDraft.assistant(answer)),
                List.of(
                    WindowMessage.of(WindowMessage.Type.USER, question),
                    WindowMessage.of(WindowMessage.Type.ASSISTANT, answer)),
                maxMessages,
                Optional.empty()))
        .orElseThrow();
  }

  List<String> window(MemoryScope scope) {
    return Engine.of(memory).gateway().windows().read(scope).stream()
        .map(WindowMessage::text)
        .toList();
  }

  /** Returns the texts of a scope's episodes, oldest first. */
  List<String> texts(MemoryScope scope) {
    List<String> texts = new ArrayList<>();
    memory.episodes(scope).list(1_000).episodes().forEach(episode -> texts.add(0, episode.text()));
    return texts;
  }
}
