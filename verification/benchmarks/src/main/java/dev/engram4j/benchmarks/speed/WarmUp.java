package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.benchmarks.speed.ChatText.Message;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import java.io.IOException;
import java.util.List;

/**
 * Brings a JVM to where a server's is after some hours. The JIT takes a method on after 5,000
 * calls, and while it works it has one of the cores. These turns use stores of their own, cached
 * embeddings and no question that is timed later.
 */
final class WarmUp {
  private static final int TURNS = 8_000;
  private static final int EPISODES = 1_000;

  private WarmUp() {}

  /** A JVM's first turns load and compile classes, and dozens at once would miss the deadline. */
  static void ofClasses(Fixtures fixtures) {
    try (Engram memory = Fixtures.strict(fixtures.emptyStore()).build()) {
      ScriptedChat chat = ScriptedChat.with(memory);
      for (Exchange exchange : fixtures.text().exchanges(fixtures.options().samples())) {
        chat.turn(Fixtures.OWNER.conversation("warm-up"), exchange);
      }
    }
  }

  static void ofTurns(Fixtures fixtures) throws IOException {
    System.err.println("Warming up");
    List<Exchange> exchanges = fixtures.exchanges().subList(0, fixtures.options().samples());
    ScriptedChat stock = ScriptedChat.with(fixtures.stockRetriever(EPISODES, cached(fixtures)));
    try (Engram memory =
        Fixtures.strict(fixtures.storeOfOneOwner(EPISODES))
            .embedder(fixtures.cachedEmbedder())
            .build()) {
      ScriptedChat ours = ScriptedChat.with(memory);
      for (int turn = 0; turn < TURNS; turn++) {
        MemoryScope scope = Fixtures.OWNER.conversation("warm-up-" + turn / exchanges.size());
        stock.turn(scope, exchanges.get(turn % exchanges.size()));
        ours.turn(scope, exchanges.get(turn % exchanges.size()));
      }
      memory.flush();
    }
  }

  private static EmbeddingModel cached(Fixtures fixtures) {
    return new EmbeddingModel() {
      @Override
      public Response<List<Embedding>> embedAll(List<TextSegment> segments) {
        return Response.from(
            segments.stream()
                .map(segment -> fixtures.stockVector(new Message(Role.USER, segment.text())))
                .map(Embedding::from)
                .toList());
      }
    };
  }
}
