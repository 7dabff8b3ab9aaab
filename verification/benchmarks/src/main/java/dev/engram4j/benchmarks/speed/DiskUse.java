package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.io.File;
import java.util.List;

/** The size of a SQLite file after some turns. */
final class DiskUse {
  private DiskUse() {}

  /** Gives a text one vector and none for its tokens, as a hosted model does a short one. */
  private record OneVector(Embedder model) implements Embedder {
    @Override
    public boolean isInProcess() {
      return true;
    }

    @Override
    public String id() {
      return "simple";
    }

    @Override
    public List<Embedding> embed(List<String> texts) {
      return model.embed(texts).stream()
          .map(whole -> whole.passages().stream().limit(1).toList())
          .map((List<Span> first) -> Embedding.of(first, List.of()))
          .toList();
    }
  }

  static void run(int turns, Fixtures fixtures, Report report) {
    report.heading("Disk of %,d turns on SQLite, each indexed before the next", turns);
    try (CachingEmbedder miniLm = new CachingEmbedder()) {
      report.figure("bytes a turn, simple", bytesOfATurn(new OneVector(miniLm), turns, fixtures));
      report.figure("bytes a turn, MiniLM", bytesOfATurn(miniLm, turns, fixtures));
    }
  }

  private static double bytesOfATurn(Embedder embedder, int turns, Fixtures fixtures) {
    String store = fixtures.emptyStore();
    try (Engram memory = Fixtures.strict(store).embedder(embedder).build()) {
      ScriptedChat chat = ScriptedChat.with(memory);
      int messages = 0;
      for (Exchange exchange : fixtures.text().exchanges(turns)) {
        messages += 2;
        chat.turn(
            Fixtures.OWNER.conversation("past-" + messages / Fixtures.CONVERSATION_MESSAGES),
            exchange);
        memory.flush();
      }
    }
    return new File(store).length() / (double) turns;
  }
}
