package dev.engram4j.durability;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.WordEmbedder;
import java.util.List;

/** A process that writes numbered notes until it is killed, and prints each one that returned. */
public final class KilledWriter {
  static final MemoryScope OWNER = MemoryScope.user("writer");
  static final String ACKNOWLEDGED = "stored ";

  private KilledWriter() {}

  /** Every fifth note is too long for one record of Chroma's. */
  static String note(int number) {
    return "note " + number + (number % 5 == 0 ? " long".repeat(16_000) : "");
  }

  /** Takes the store's location and the first number. */
  public static void main(String[] args) throws InterruptedException {
    // It must not outlive a test that is itself killed.
    var unused =
        ProcessHandle.current().parent().orElseThrow().onExit().thenRun(() -> System.exit(1));
    Engram memory = Engram.builder().store(args[0]).embedder(new WordEmbedder()).build();
    for (int number = Integer.parseInt(args[1]); ; ) {
      try {
        write(memory, number);
        System.out.println(ACKNOWLEDGED + number++);
      } catch (EngramException e) {
        if (!e.isRetryable()) {
          throw e;
        }
        Thread.sleep(50);
      }
    }
  }

  /** Every third note shares its commit with an episode that is then erased. */
  private static void write(Engram memory, int number) {
    EpisodeDraft note = EpisodeDraft.assistant(note(number));
    if (number % 3 == 0) {
      memory.record(OWNER, List.of(note, EpisodeDraft.user("scrap").id("scrap")), "n" + number);
      memory.erase(OWNER, "scrap");
    } else {
      memory.record(OWNER, List.of(note), "n" + number);
    }
  }
}
