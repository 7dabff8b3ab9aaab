package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.Facts;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.embedding.onnx.allminilml6v2.AllMiniLmL6V2EmbeddingModel;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.EmbeddingStore;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Reads that involve no embedding. */
final class Lookups {
  private static final int KEYS = 100;

  private Lookups() {}

  /** Ours is a whole recall, so it also asks the store for news and writes the prompt block. */
  static void ranking(int episodes, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("Ranking %,d episodes, the question being embedded already", episodes);
    fixtures.warmUp();
    List<Exchange> exchanges = fixtures.exchanges();
    Precomputed embedder = new Precomputed(exchanges);
    EmbeddingStore<TextSegment> stock = fixtures.stockStore(episodes);
    MemoryScope today = Fixtures.OWNER.conversation("today");
    Tallies tallies = new Tallies();

    try (Engram memory =
        Fixtures.strict(fixtures.storeOfOneOwner(episodes))
            .embedder(embedder)
            .listener(tallies)
            .build()) {
      Consumer<Exchange> search =
          exchange -> {
            float[] vector = embedder.embed(exchange.question()).passages().get(0).vector();
            stock.search(
                EmbeddingSearchRequest.builder()
                    .queryEmbedding(Embedding.from(vector))
                    .maxResults(5)
                    .build());
          };
      Consumer<Exchange> recall = exchange -> memory.recall(today, exchange.question());
      Race.rehearse(exchanges, search.andThen(recall));

      Race race = new Race();
      Samples peer = race.enter(exchange -> Samples.time(() -> search.accept(exchange)));
      Samples ours = race.enter(exchange -> Samples.time(() -> recall.accept(exchange)));
      race.run(exchanges);

      report.time("InMemoryEmbeddingStore.search", peer);
      report.time("Engram.recall", ours);
      report.atLeast("times faster at p50", peer.p50() / ours.p50(), 3);
      tallies.addTo(report);
    }
  }

  static void factByKey(int episodes, Fixtures fixtures, Report report)
      throws IOException, InterruptedException {
    report.heading("A fact by key, on SQLite, beside %,d episodes", episodes);
    EmbeddingModel stockModel = new AllMiniLmL6V2EmbeddingModel();
    try (Engram memory = Fixtures.strict(fixtures.storeOfOneOwner(episodes)).build()) {
      Facts facts = memory.facts(Fixtures.OWNER);
      for (int key = 0; key < KEYS; key++) {
        facts.put("setting-" + key, "value " + key);
      }
      memory.flush();
      Random random = new Random(1);
      Runnable lookup =
          () -> {
            if (memory.facts(Fixtures.OWNER).get("setting-" + random.nextInt(KEYS)).isEmpty()) {
              throw new IllegalStateException("A fact that was put is not found.");
            }
          };
      // A call this short needs more than a race's warm-up to be compiled.
      for (int i = 0; i < 20_000; i++) {
        lookup.run();
      }

      Race race = new Race();
      Samples unit =
          race.enter(exchange -> Samples.time(() -> stockModel.embed(exchange.question())));
      Samples ours = race.enter(exchange -> Samples.time(lookup));
      race.run(fixtures.exchanges());

      report.time("the unit: one embedding by LangChain4j", unit);
      report.time("Facts.get", ours);
      report.atMost("units at p50", ours.p50() / unit.p50(), 0.01);
    }
  }
}
