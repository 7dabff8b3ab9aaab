package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.spi.chat.WindowMessage;
import dev.langchain4j.data.message.AiMessage;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The first turn of an owner with a long history, in a new instance, on every store. */
final class FirstTurns {
  private static final int ROUNDS = 5;

  private static final double DEFAULT_DEADLINE_MILLIS = 1_000;
  private static final String PINNED = "Quillwort";

  /** A SQLite store, and the window of the conversation that is taken up again. */
  private record Past(int turns, String file, MemoryScope resumed, List<String> window) {}

  private FirstTurns() {}

  /** Returns the nanoseconds of a first recall, which waits for everything, from a location. */
  private static long fullRecall(String location) {
    try (Engram memory = Fixtures.strict(location).build()) {
      return Samples.time(() -> memory.recall(Fixtures.OWNER, "Where did I go last summer?"));
    }
  }

  static void run(int turns, Fixtures fixtures, Report report) throws IOException, SQLException {
    Past few = past(turns / 10, fixtures);
    Past many = past(turns, fixtures);
    // Neither side is to pay for loading classes.
    firstTurns(few, few.file(), fixtures, new Samples());
    report.heading("A cold owner's first turn, on SQLite");
    compare(few, few.file(), many, many.file(), fixtures, report);
    for (Server server : Server.values()) {
      report.heading("The same on %s, behind %d ms", server, Delay.ROUND_TRIP.toMillis());
      Optional<String> small = server.copyOf(few.file(), "wake_" + few.turns());
      Optional<String> large = server.copyOf(many.file(), "wake_" + many.turns());
      if (small.isEmpty() || large.isEmpty()) {
        report.heading("  Not measured, since %s is not set.", server.variable());
        continue;
      }
      try (Delay toSmall = new Delay(small.get());
          Delay toLarge = new Delay(large.get())) {
        compare(few, toSmall.location(), many, toLarge.location(), fixtures, report);
      }
    }
  }

  private static Past past(int turns, Fixtures fixtures) throws IOException {
    String file = Histories.storeOf(turns, fixtures);
    MemoryScope resumed = Histories.conversationOf(turns / 2);
    try (Engram memory = Fixtures.strict(file).build()) {
      memory.facts(Fixtures.OWNER).put(FactDraft.of("codeword", PINNED).pinned());
      memory.flush();
      List<WindowMessage> window = memory.chat().windows().read(resumed);
      return new Past(turns, file, resumed, window.stream().map(WindowMessage::text).toList());
    }
  }

  private static void compare(
      Past few, String small, Past many, String large, Fixtures fixtures, Report report) {
    Samples shorter = new Samples();
    Samples longer = new Samples();
    int lacking =
        firstTurns(few, small, fixtures, shorter) + firstTurns(many, large, fixtures, longer);
    report.time("before the model call, after " + few.turns() + " turns", shorter);
    report.time("before the model call, after " + many.turns() + " turns", longer);
    report.atMost("prompts without their window or the pinned fact", lacking, 0);
    report.atMost("the slowest after few turns, in ms", shorter.p95(), DEFAULT_DEADLINE_MILLIS);
    report.atMost("many to few at p50", longer.p50() / shorter.p50(), 3);
    report.figure("full recall after few turns, in ms", fullRecall(small) / 1e6);
  }

  /** Returns how many prompts lacked the window's last turn or the pinned fact. */
  private static int firstTurns(Past past, String location, Fixtures fixtures, Samples times) {
    int lacking = 0;
    for (Exchange exchange : fixtures.text().exchanges(ROUNDS)) {
      System.gc();
      try (Engram memory = Engram.builder().store(location).build()) {
        ScriptedChat.Outcome turn =
            ScriptedChat.with(memory).untilModel(past.resumed(), exchange.question());
        times.add(turn.beforeModel());
        String last = past.window().get(past.window().size() - 1);
        boolean hasWindow =
            turn.prompt().stream()
                .anyMatch(message -> message instanceof AiMessage ai && last.equals(ai.text()));
        lacking += hasWindow && turn.prompt().toString().contains(PINNED) ? 0 : 1;
      }
    }
    return lacking;
  }
}
