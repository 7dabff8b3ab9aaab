package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;

/** What a load costs as the years of a user pass under a hard deadline. */
final class Ageing {
  private static final int DEADLINE_DAYS = 30;
  private static final int TURNS_A_DAY = 20;
  private static final int ROUNDS = 30;
  private static final Instant FIRST_DAY = Instant.parse("2025-01-01T09:00:00Z");

  private Ageing() {}

  static void run(int days, Fixtures fixtures, Report report) throws IOException {
    report.heading(
        "The first recall under a %d-day deadline, with %d turns a day",
        DEADLINE_DAYS, TURNS_A_DAY);
    String young =
        fixtures.storeBy("days-" + DEADLINE_DAYS, file -> live(DEADLINE_DAYS, file, fixtures));
    String old = fixtures.storeBy("days-" + days, file -> live(days, file, fixtures));
    List<Exchange> exchanges = fixtures.text().exchanges(ROUNDS);
    Precomputed embedder = new Precomputed(exchanges);
    Samples early = new Samples();
    Samples late = new Samples();
    for (int round = 0; round < ROUNDS; round++) {
      String question = exchanges.get(round).question();
      long first = load(on(DEADLINE_DAYS, young).embedder(embedder), question);
      long second = load(on(days, old).embedder(embedder), question);
      if (round >= ROUNDS / 2) {
        early.add(first);
        late.add(second);
      }
    }
    report.time("on day " + DEADLINE_DAYS, early);
    report.time("on day " + days, late);
    report.atMost("late to early at p50", late.p50() / early.p50(), 1.5);
  }

  private static long load(EngramBuilder settings, String question) {
    // The purge that an instance starts with would read the same journal meanwhile.
    try (Engram memory = settings.executor(work -> {}).build()) {
      return Samples.time(() -> memory.recall(Fixtures.OWNER, question));
    }
  }

  /** Each day has an instance of its own, and any thirty days have the same texts. */
  private static void live(int days, String file, Fixtures fixtures) {
    for (int day = 1; day <= days; day++) {
      try (Engram memory = on(day, file).embedder(fixtures.cachedEmbedder()).build()) {
        Histories history = new Histories(memory);
        for (int turn = 0; turn < TURNS_A_DAY; turn++) {
          history.turn(
              Fixtures.OWNER.conversation("day-" + day),
              fixtures.text().exchange(day % DEADLINE_DAYS * TURNS_A_DAY + turn));
        }
        memory.flush();
      }
    }
  }

  private static EngramBuilder on(int day, String file) {
    return Fixtures.strict(file)
        .clock(Clock.fixed(FIRST_DAY.plus(Duration.ofDays(day)), ZoneOffset.UTC))
        .eraseAfter(Duration.ofDays(DEADLINE_DAYS));
  }
}
