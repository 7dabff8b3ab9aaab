package dev.engram4j.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedding;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CachingEmbedderTest {
  @Test
  void theEngineStoresTheSameBytesWhetherOrNotAnEmbeddingWasCached(@TempDir Path folder) {
    String text = "I keep a green kayak in the garage. ".repeat(20);
    Embedding direct = new MiniLmEmbedder().embed(List.of(text)).get(0);

    for (int opening = 0; opening < 2; opening++) {
      try (CachingEmbedder cache = new CachingEmbedder(folder)) {
        assertThat(Vectors.of(text, cache.embed(List.of(text)).get(0)).toBytes())
            .isEqualTo(Vectors.of(text, direct).toBytes());
      }
    }
  }
}
