package dev.engram4j.minilm;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;

/** What {@link PackagingTest} runs in JVMs of its own, where the model is not loaded yet. */
public final class PackagedApplication {
  private PackagedApplication() {}

  public static void main(String[] arguments) {
    if (arguments.length > 0) {
      Thread.currentThread().setContextClassLoader(ClassLoader.getPlatformClassLoader());
    }
    try (Engram memory = Engram.inMemory()) {
      ask(memory, "by meaning", "Which musical instrument am I learning?");
    } catch (EngramException e) {
      System.out.println("refused: " + e.getMessage());
      try (Engram memory = Engram.builder().inMemory().keywordOnly().build()) {
        ask(memory, "by keyword", "violin");
      }
    }
  }

  private static void ask(Engram memory, String label, String question) {
    MemoryScope ann = MemoryScope.user("ann");
    memory.record(ann.conversation("1"), EpisodeDraft.user("My violin lessons are going well."));
    memory.flush();
    if (memory.recall(ann.conversation("2"), question).asPrompt().contains("violin lessons")) {
      System.out.println("recalled " + label);
    }
  }
}
