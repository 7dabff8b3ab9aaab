package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.benchmarks.CachingEmbedder;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** The size of a SQLite file after some turns, beside that of the first release. */
final class DiskUse {
  private DiskUse() {}

  /**
   * Chats, and returns the file's bytes. It is given the path, the embedder's name, and then each
   * question and its answer, since only the JDK's types can reach another build.
   */
  public static final class Chatting implements ToLongFunction<List<String>> {
    @Override
    public long applyAsLong(List<String> given) {
      try (CachingEmbedder miniLm = new CachingEmbedder();
          Engram memory =
              Fixtures.strict(given.get(0))
                  .embedder(given.get(1).equals("simple") ? new OneVector(miniLm) : miniLm)
                  .build()) {
        ScriptedChat chat = ScriptedChat.with(memory);
        for (int at = 2; at < given.size(); at += 2) {
          chat.turn(
              Fixtures.OWNER.conversation("past-" + at / Fixtures.CONVERSATION_MESSAGES),
              new Exchange(given.get(at), given.get(at + 1)));
          memory.flush();
        }
      }
      return new File(given.get(0)).length();
    }
  }

  /** Gives a text one vector and none for its tokens, as a hosted model does a short one. */
  private record OneVector(Embedder model) implements Embedder {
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

  static void run(int turns, Fixtures fixtures, Report report)
      throws IOException, ReflectiveOperationException {
    report.heading("Disk of %,d turns on SQLite, each indexed before the next", turns);
    Optional<String> classPath = fixtures.options().released();
    for (String embedder : List.of("simple", "MiniLM")) {
      double ours = bytesOfATurn(new Chatting(), embedder, turns, fixtures);
      report.figure("bytes a turn, " + embedder, ours);
      if (classPath.isPresent()) {
        double released =
            bytesOfATurn(
                OtherBuild.load(classPath.get(), Chatting.class), embedder, turns, fixtures);
        report.figure("the first release's, " + embedder, released);
        report.atMost("ours to the first release's, " + embedder, ours / released, 0.5);
      }
    }
  }

  private static double bytesOfATurn(
      ToLongFunction<List<String>> build, String embedder, int turns, Fixtures fixtures) {
    List<String> given = new ArrayList<>(List.of(fixtures.emptyStore(), embedder));
    for (Exchange exchange : fixtures.text().exchanges(turns)) {
      given.addAll(List.of(exchange.question(), exchange.answer()));
    }
    return build.applyAsLong(given) / (double) turns;
  }
}
