package dev.engram4j.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.testing.TestStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreParityTest {
  private static final Map<String, Embedding> embeddings = new ConcurrentHashMap<>();

  /** MiniLM, run once for all stores. */
  public static final class Remembering implements Embedder {
    private static final Embedder MODEL = new MiniLmEmbedder();

    @Override
    public String id() {
      return MODEL.id();
    }

    @Override
    public List<Embedding> embed(List<String> texts) {
      return texts.stream()
          .map(text -> embeddings.computeIfAbsent(text, t -> MODEL.embed(List.of(t)).get(0)))
          .toList();
    }
  }

  @AfterAll
  static void freeEmbeddings() {
    embeddings.clear();
  }

  @Test
  void theLocomoQuestionsRecallTheSameEpisodesOnEveryStore(@TempDir Path folder)
      throws IOException {
    String data = System.getenv("ENGRAM4J_DATA");
    assumeTrue(data != null, "ENGRAM4J_DATA is not set");
    Path set = Path.of(data, "recall", "locomo");
    Map<TestStore, String> stores = new EnumMap<>(TestStore.class);
    Stream.of(TestStore.values()).forEach(kind -> stores.put(kind, kind.freshLocation(folder)));

    List<List<String>> onSqlite = recalled(folder, stores.remove(TestStore.SQLITE), set);

    assertThat(onSqlite).hasSameSizeAs(Files.readAllLines(set.resolve("questions.jsonl")));
    assertThat(onSqlite).anyMatch(episodes -> episodes.size() == 10);
    stores.forEach(
        (kind, store) ->
            assertThat(recalled(folder, store, set)).as(kind.name()).isEqualTo(onSqlite));
  }

  private static List<List<String>> recalled(Path folder, String store, Path set) {
    Cli cli = new Cli(folder).withEmbedder().on(store);
    String embedder = "--embedder=" + Remembering.class.getName();
    cli.run("import", embedder, set.resolve("history.jsonl").toString()).succeeded();
    String questions = "--batch=" + set.resolve("questions.jsonl");
    return cli
        .run("recall", embedder, questions, "--limit=10", "--budget=2500")
        .succeeded()
        .jsonLines()
        .stream()
        .map(answer -> answer.path("episodes").findValuesAsText("id"))
        .toList();
  }
}
