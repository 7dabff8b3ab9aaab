package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Many owners with long histories come back at the same moment, to a new instance. */
final class Crowd {
  private static final int OWNERS = 40;
  private static final double DEFAULT_DEADLINE_MILLIS = 1_000;
  private static final String PINNED = "Quillwort";
  private static final String INSTRUCTION = "From now on, always answer in Flemish.";

  private Crowd() {}

  static void run(int turns, Fixtures fixtures, Report report)
      throws IOException, InterruptedException, ExecutionException {
    report.heading("%d cold owners of %,d turns at once, on SQLite", OWNERS, turns);
    String store = fixtures.store("crowd-" + turns, memory -> fill(memory, turns, fixtures));
    WarmUp.ofClasses(fixtures);
    List<Exchange> exchanges = fixtures.text().exchanges(OWNERS);
    Tallies tallies = new Tallies();
    ExecutorService users = Executors.newFixedThreadPool(OWNERS);
    try (Engram memory = Engram.builder().store(store).listener(tallies).build()) {
      ScriptedChat chat = ScriptedChat.with(memory);
      List<Callable<ScriptedChat.Outcome>> visits =
          IntStream.range(0, OWNERS)
              .<Callable<ScriptedChat.Outcome>>mapToObj(
                  i -> () -> chat.turn(owner(i).conversation("today"), exchanges.get(i)))
              .toList();
      long start = System.nanoTime();
      long slowest = 0;
      int standing = 0;
      for (Future<ScriptedChat.Outcome> visit : users.invokeAll(visits)) {
        String prompt = visit.get().prompt().toString();
        standing += prompt.contains(PINNED) && prompt.contains(INSTRUCTION) ? 1 : 0;
        slowest = Math.max(slowest, visit.get().whole());
      }
      memory.flush();
      report.figure("seconds until all is stored and indexed", (System.nanoTime() - start) / 1e9);
      report.atMost("the slowest turn, in deadlines", slowest / 1e6 / DEFAULT_DEADLINE_MILLIS, 2);
      report.atLeast("share with the standing part", (double) standing / OWNERS, 0.95);
      report.atMost(
          "owners whose turn was lost",
          (double)
              IntStream.range(0, OWNERS)
                  .filter(i -> memory.episodes(owner(i).conversation("today")).count() != 2)
                  .count(),
          0);
    } finally {
      users.shutdown();
    }
  }

  /** Ten turns share a commit, or filling would take an hour. */
  private static void fill(Engram memory, int turns, Fixtures fixtures) {
    List<ChatText.Message> messages = fixtures.text().turns(turns, Histories.DISTINCT_TURNS);
    for (int i = 0; i < OWNERS; i++) {
      memory.facts(owner(i)).put(FactDraft.of("codeword", PINNED).pinned());
      memory.record(owner(i).conversation("first"), INSTRUCTION, "Goed.");
      Fixtures.fill(memory, owner(i), messages, Fixtures.CONVERSATION_MESSAGES);
      memory.flush();
    }
  }

  private static MemoryScope owner(int index) {
    return MemoryScope.user("owner-" + index);
  }
}
