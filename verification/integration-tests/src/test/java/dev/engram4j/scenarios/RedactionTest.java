package dev.engram4j.scenarios;

import static dev.engram4j.scenarios.Traces.chat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RedactionTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope CHAT = ANN.conversation("c");
  private static final String KEY = "sk-" + "q7Zt2LmX9vRb4KdW8nYc3HsF6jPa";
  private static final String PASSWORD = "marmaladeotter";
  private static final String COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8";
  private static final String MESSAGE =
      "Since %s, I use %s and postgres://ann:%s@db.example.org/app."
          .formatted(COMMIT, KEY, PASSWORD);

  @TempDir Path folder;

  private final List<String> embedded = new CopyOnWriteArrayList<>();

  @Test
  void secretsReachNoEpisodeFactEmbedderOrLogAndLeaveTheStoreWithTheWindow() throws IOException {
    ByteArrayOutputStream log = new ByteArrayOutputStream();
    PrintStream stderr = System.err;
    System.setErr(new PrintStream(log, true, UTF_8));
    try (Engram memory = open()) {
      memory.recall(CHAT, MESSAGE);
      chat(memory, CHAT, MESSAGE, "I'll use " + KEY + " then.");
      memory.record(CHAT, EpisodeDraft.event("Logged in").metadata("password", PASSWORD));
      memory.facts(ANN).put("database password", PASSWORD);
      memory.flush();

      assertThat(memory.chat().windows().read(CHAT).get(0).text()).isEqualTo(MESSAGE);
      assertThat(memory.recall(ANN, COMMIT).asPrompt())
          .contains(COMMIT, "postgres://ann:[redacted]@db.example.org/app");
      assertThat(String.join("\n", embedded)).contains(COMMIT).doesNotContain(KEY, PASSWORD);

      for (int turn = 0; turn < 3; turn++) {
        chat(memory, CHAT, "And then?", "Go on.");
      }
      assertThat(Traces.export(memory, ANN)).doesNotContain(KEY, PASSWORD);
    } finally {
      System.setErr(stderr);
    }
    assertThat(log.toString(UTF_8)).doesNotContain(KEY, PASSWORD);
    assertThat(Traces.foundUnder(folder, KEY, PASSWORD, COMMIT)).containsExactly(COMMIT);
  }

  private Engram open() {
    Embedder model = new MiniLmEmbedder();
    return Engram.builder()
        .store(folder.resolve("memory.db").toString())
        .turnDeadline(Duration.ofMinutes(1))
        .embedder(
            new Embedder() {
              @Override
              public String id() {
                return model.id();
              }

              @Override
              public List<Embedding> embed(List<String> texts) {
                embedded.addAll(texts);
                return model.embed(texts);
              }
            })
        .build();
  }
}
