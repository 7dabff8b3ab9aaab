package dev.engram4j.internal.chat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Plays one turn on a throwaway memory. A JVM's first recall loads classes and tables for most of
 * the default deadline, so that the first user after every restart could otherwise go unremembered.
 */
final class Rehearsal {
  private static final AtomicBoolean begun = new AtomicBoolean();

  private Rehearsal() {}

  static void once() {
    if (begun.getAndSet(true)) {
      return;
    }
    // Without an embedder, since the application's may be a paid service.
    try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
      MemoryScope user = MemoryScope.user("rehearsal");
      memory.record(user.conversation("first"), "I live in Oslo.", "Noted.");
      memory.recall(user.conversation("second"), "Where did I live last May?");
    }
  }
}
