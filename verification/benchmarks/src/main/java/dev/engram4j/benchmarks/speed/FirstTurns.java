package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.internal.store.Stores;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import dev.langchain4j.data.message.AiMessage;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The first turn of an owner with a long history, in a new instance, on every store. */
final class FirstTurns {
  private static final int ROUNDS = 5;
  private static final double DEFAULT_DEADLINE_MILLIS = 1_000;

  /** Up to this many turns, the first is to have full recall. */
  private static final int FULL_RECALL_TURNS = 10_000;

  private static final String PINNED = "Quillwort";
  private static final String INSTRUCTION = "From now on, always answer in Flemish.";
  private static final String NEWEST = "I have put the spare key under the blue flowerpot.";
  private static final String ABOUT_NEWEST = "Where did I put the spare key?";
  private static final String NOTICE = "Notice from the memory system";

  private final int turns;
  private final Fixtures fixtures;
  private final Report report;
  private final MemoryScope resumed;
  private final String lastInWindow;

  private FirstTurns(int turns, String file, Fixtures fixtures, Report report) {
    this.turns = turns;
    this.fixtures = fixtures;
    this.report = report;
    resumed = Histories.conversationOf(turns / 2);
    try (Engram memory = Fixtures.strict(file).build()) {
      Histories history = new Histories(memory);
      memory.facts(Fixtures.OWNER).put(FactDraft.of("codeword", PINNED).pinned());
      history.turn(Fixtures.OWNER.conversation("rules"), new Exchange(INSTRUCTION, "Goed."));
      history.turn(Fixtures.OWNER.conversation("keys"), new Exchange(NEWEST, "Goed."));
      memory.flush();
      List<WindowMessage> window = memory.chat().windows().read(resumed);
      lastInWindow = String.valueOf(window.get(window.size() - 1).text());
    }
  }

  static void run(int turns, Fixtures fixtures, Report report) throws IOException, SQLException {
    String file = Histories.storeOf(turns, fixtures);
    FirstTurns first = new FirstTurns(turns, file, fixtures, report);
    // No store is to pay for loading classes.
    fixtures.text().exchanges(ROUNDS).forEach(one -> first.turn(file, one.question()));
    report.heading("A cold owner's first turn after %,d, on SQLite", turns);
    first.measure(file);
    for (Server server : Server.values()) {
      report.heading("The same on %s, behind %d ms", server, Delay.ROUND_TRIP.toMillis());
      Optional<String> copy = server.copyOf(file, "wake_" + turns);
      if (copy.isEmpty()) {
        report.heading("  Not measured, since %s is not set.", server.variable());
        continue;
      }
      try (Delay delay = new Delay(copy.get())) {
        first.measure(delay.location());
      }
    }
  }

  private record Turn(ScriptedChat.Outcome outcome, boolean isFull) {
    boolean has(String text) {
      return outcome.prompt().toString().contains(text);
    }
  }

  private void measure(String location) {
    Samples times = new Samples();
    int lacking = 0;
    int partial = 0;
    for (Exchange exchange : fixtures.text().exchanges(ROUNDS)) {
      Turn turn = turn(location, exchange.question());
      times.add(turn.outcome().beforeModel());
      boolean hasWindow =
          turn.outcome().prompt().stream()
              .anyMatch(
                  message -> message instanceof AiMessage ai && lastInWindow.equals(ai.text()));
      lacking += hasWindow && turn.has(PINNED) && turn.has(INSTRUCTION) ? 0 : 1;
      partial += turn.isFull() ? 0 : 1;
    }
    lacking += turn(location, ABOUT_NEWEST).has(NEWEST) ? 0 : 1;
    report.time("before the model call", times);
    report.atMost("prompts without window, standing part or newest memory", lacking, 0);
    report.atMost("the slowest, in ms", times.p95(), DEFAULT_DEADLINE_MILLIS);
    if (turns <= FULL_RECALL_TURNS) {
      report.atMost("prompts without full recall", partial, 0);
      double replayed = replay(location) / 1e6;
      report.figure("a full recall without the checkpoint, in ms", replayed);
      report.atLeast("times sooner at p50", replayed / times.p50(), 5);
    }
  }

  private Turn turn(String location, String message) {
    System.gc();
    Tallies tallies = new Tallies();
    ScriptedChat.Outcome outcome;
    try (Engram memory = Engram.builder().store(location).listener(tallies).build()) {
      outcome = ScriptedChat.with(memory).untilModel(resumed, message);
    }
    return new Turn(outcome, tallies.isClean() && !outcome.prompt().toString().contains(NOTICE));
  }

  /** Returns the nanoseconds of a first recall from the journal and the vectors alone. */
  private long replay(String location) {
    String journal = Names.journal(Fixtures.OWNER);
    try (Store store = Stores.open(location, StoreOptions.defaults())) {
      Map<String, byte[]> checkpoint =
          store.getBlobs(
              journal, store.blobKeys(journal).stream().filter(Names::isCheckpointBlob).toList());
      store.deleteBlobs(journal, checkpoint.keySet());
      System.gc();
      try (Engram memory = Fixtures.strict(location).executor(work -> {}).build()) {
        return Samples.time(() -> memory.recall(resumed, ABOUT_NEWEST));
      } finally {
        store.putBlobs(journal, checkpoint);
      }
    }
  }
}
