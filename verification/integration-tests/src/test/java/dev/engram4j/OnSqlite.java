package dev.engram4j;

import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Recorded;
import dev.engram4j.testing.SettableClock;
import dev.engram4j.testing.Turns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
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
    return Turns.complete(
            memory.chat(), scope, UUID.randomUUID().toString(), question, answer, maxMessages)
        .orElseThrow();
  }

  List<String> window(MemoryScope scope) {
    return memory.chat().windows().read(scope).stream().map(WindowMessage::text).toList();
  }

  /** Returns the texts of a scope's episodes, oldest first. */
  List<String> texts(MemoryScope scope) {
    return Recorded.texts(memory, scope);
  }
}
