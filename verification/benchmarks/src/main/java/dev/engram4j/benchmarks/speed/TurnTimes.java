package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;

/** Whole turns through LangChain4j, on SQLite. */
final class TurnTimes {
  private static final int FEW_OWNERS = 100;
  private static final int EPISODES_AN_OWNER = 10;

  /** How far apart two medians of the same work may lie by chance. */
  private static final double NOISE = 1.15;

  private TurnTimes() {}

  static void onSqlite(int episodes, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("Before the model call, on SQLite, with %,d episodes", episodes);
    fixtures.warmUp();
    EmbeddingModel stockModel = new AllMiniLmL6V2EmbeddingModel();
    ScriptedChat stock = ScriptedChat.with(fixtures.stockRetriever(episodes, stockModel));
    MemoryScope today = Fixtures.OWNER.conversation("today");
    int count = fixtures.exchanges().size();
    List<Exchange> exchanges = fixtures.text().exchanges(2 * count);
    Tallies tallies = new Tallies();
    Overlaps overlaps = new Overlaps();

    try (Engram memory =
        Fixtures.strict(fixtures.storeOfOneOwner(episodes))
            .embedder(overlaps)
            .listener(tallies)
            .build()) {
      ScriptedChat ours = ScriptedChat.with(memory);
      ToLongFunction<Exchange> embedding =
          exchange -> Samples.time(() -> stockModel.embed(exchange.question()));

      Race calm = new Race();
      Samples unit = calm.enter(embedding);
      Samples peer = calm.enter(exchange -> stock.turn(today, exchange).beforeModel());
      Samples idle =
          calm.enter(exchange -> turnThenIndex(memory, ours, today, exchange).beforeModel());
      calm.run(exchanges.subList(0, count));

      Race rush = new Race();
      Samples rushUnit = rush.enter(embedding);
      Samples busy =
          rush.enter(exchange -> overlaps.arrive(() -> ours.turn(today, exchange).beforeModel()));
      rush.afterEachBlock(memory::flush);
      rush.run(exchanges.subList(count, 2 * count));

      report.time("the unit: one embedding by LangChain4j", unit);
      report.time("LangChain4j's retriever on InMemoryEmbeddingStore", peer);
      report.time("Engram4j", idle);
      report.time("Engram4j while earlier turns are indexed", busy);
      double target = episodes <= 1_000 ? 1.25 : episodes <= 10_000 ? 1.5 : 4;
      report.atMost("units at p50", idle.p50() / unit.p50(), target);
      report.atMost("median units at p95, while indexing", busy.p95() / rushUnit.p50(), 2 * target);
      report.figure("share of those turns that met indexing", overlaps.share());
      report.figure("the unit's own p95, in median units", rushUnit.p95() / rushUnit.p50());
      tallies.addTo(report);
    }
  }

  static void asOwnersGrow(int owners, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("A whole turn, on SQLite, among %,d owners and among %,d", FEW_OWNERS, owners);
    Tallies tallies = new Tallies();
    try (Engram small = openWarm(FEW_OWNERS, fixtures, tallies);
        Engram large = openWarm(owners, fixtures, tallies)) {
      Race race = new Race();
      Samples few = race.enter(turnsOfAnyOwner(small, FEW_OWNERS));
      Samples many = race.enter(turnsOfAnyOwner(large, owners));
      race.run(fixtures.exchanges());

      report.time("among few", few);
      report.time("among many", many);
      report.atMost("many to few at p50", many.p50() / few.p50(), NOISE);
      tallies.addTo(report);
    }
  }

  /** As many owners speak in either store, so that their histories grow alike. */
  private static ToLongFunction<Exchange> turnsOfAnyOwner(Engram memory, int owners) {
    ScriptedChat chat = ScriptedChat.with(memory);
    Random random = new Random(1);
    return exchange -> {
      MemoryScope owner = owner(random.nextInt(FEW_OWNERS) * owners / FEW_OWNERS);
      return turnThenIndex(memory, chat, owner.conversation("today"), exchange).whole();
    };
  }

  private static Engram openWarm(int owners, Fixtures fixtures, Tallies tallies)
      throws IOException {
    String store =
        fixtures.store(
            "owners-" + owners,
            memory -> {
              for (int i = 0; i < owners; i++) {
                var messages = fixtures.text().messages(i * EPISODES_AN_OWNER, EPISODES_AN_OWNER);
                Fixtures.fill(memory, owner(i), messages, EPISODES_AN_OWNER);
              }
            });
    Engram memory = Fixtures.strict(store).listener(tallies).build();
    for (int i = 0; i < owners; i++) {
      memory.episodes(owner(i)).count();
    }
    return memory;
  }

  private static ScriptedChat.Outcome turnThenIndex(
      Engram memory, ScriptedChat chat, MemoryScope scope, Exchange exchange) {
    ScriptedChat.Outcome outcome = chat.turn(scope, exchange);
    memory.flush();
    return outcome;
  }

  private static MemoryScope owner(int index) {
    return MemoryScope.user("owner-" + index);
  }
}
