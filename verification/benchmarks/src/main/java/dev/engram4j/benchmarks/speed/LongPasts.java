package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Facts;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.Turn;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToLongBiFunction;

/** Changes to a warm owner on SQLite, which should not cost more as its past grows. */
final class LongPasts {
  private static final int FEW_TURNS = 1_000;

  /** Each edit uses up one old turn, and the short history has few. */
  private static final int EDITS = 200;

  private LongPasts() {}

  static void put(int values, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("put on a key with %,d past values", values);
    String store =
        fixtures.keywordOnlyStore(
            "values-" + values,
            memory -> {
              for (int i = 0; i < values; i++) {
                memory.facts(Fixtures.OWNER).put("balance", "was " + i);
              }
            });
    try (Engram memory = Fixtures.strict(store).keywordOnly().build()) {
      AtomicInteger count = new AtomicInteger();
      Facts old = memory.facts(Fixtures.OWNER);
      Race race = new Race();
      Samples first =
          race.enter(
              unused -> {
                Facts fresh = memory.facts(MemoryScope.user("new-" + count.incrementAndGet()));
                // Loads the owner, as the other is.
                fresh.put("name", "New");
                return Samples.time(() -> fresh.put("balance", "is " + count));
              });
      Samples later =
          race.enter(
              unused -> Samples.time(() -> old.put("balance", "is " + count.incrementAndGet())));
      race.run(fixtures.exchanges());

      report.time("a key's first put", first);
      report.time("a put after that many", later);
      report.atMost("later to first at p50", later.p50() / first.p50(), 3);
    }
  }

  static void edits(int turns, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("Editing a history of %,d turns, and one of %,d", turns, FEW_TURNS);
    Map<String, ToLongBiFunction<Past, Exchange>> edits = new LinkedHashMap<>();
    edits.put("retracting the last turn", Past::retract);
    edits.put("erasing an old episode", Past::erase);
    edits.put("correcting an old episode", Past::correct);
    try (Past few = new Past(FEW_TURNS, fixtures);
        Past many = new Past(turns, fixtures)) {
      for (var edit : edits.entrySet()) {
        Race race = new Race();
        Samples small = race.enter(exchange -> edit.getValue().applyAsLong(few, exchange));
        Samples large = race.enter(exchange -> edit.getValue().applyAsLong(many, exchange));
        race.run(fixtures.text().exchanges(EDITS));

        report.time(edit.getKey() + ", among few", small);
        report.time(edit.getKey() + ", among many", large);
        report.atMost("many to few at p50", large.p50() / small.p50(), 2);
      }
    }
  }

  /** An owner with its search index built. Each edit returns its nanoseconds. */
  private static final class Past implements AutoCloseable {
    private final Engram memory;
    private final Histories history;
    private final List<EpisodicEntry> oldest = new ArrayList<>();

    Past(int turns, Fixtures fixtures) throws IOException {
      memory =
          Fixtures.strict(Histories.storeOf(turns, fixtures))
              .embedder(fixtures.cachedEmbedder())
              .build();
      history = new Histories(memory);
      memory.recall(Fixtures.OWNER, fixtures.text().exchange(0).question());
      for (int turn = 0; turn < FEW_TURNS; turn += Fixtures.CONVERSATION_MESSAGES / 2) {
        memory
            .episodes(Histories.conversationOf(turn))
            .list(Fixtures.CONVERSATION_MESSAGES)
            .items()
            .stream()
            .filter(episode -> episode.role() == Role.USER)
            .forEach(oldest::add);
      }
    }

    long retract(Exchange exchange) {
      MemoryScope today = Fixtures.OWNER.conversation("today");
      history.turn(today, exchange);
      return time(() -> memory.episodes(today).lastTurn().ifPresent(Turn::retract));
    }

    long erase(Exchange unused) {
      String id = oldest.remove(0).id();
      return time(() -> memory.erase(Fixtures.OWNER, id));
    }

    long correct(Exchange exchange) {
      String id = oldest.remove(0).id();
      return time(() -> memory.episodes(Fixtures.OWNER).correct(id, exchange.question()));
    }

    private long time(Runnable edit) {
      memory.flush();
      return Samples.time(edit);
    }

    @Override
    public void close() {
      memory.close();
    }
  }
}
