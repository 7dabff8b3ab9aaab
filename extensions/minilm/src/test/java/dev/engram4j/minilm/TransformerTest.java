package dev.engram4j.minilm;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TransformerTest {
  @Test
  void aBreakableRunGivesNothingWhileTheBrakeIsApplied(@TempDir Path folder) throws IOException {
    Path model = folder.resolve("model");
    try (InputStream weights = MiniLmEmbedder.resource("all-minilm-l6-v2.onnx")) {
      Files.copy(weights, model);
    }
    Transformer transformer = new Transformer(model, 1);
    List<List<Piece>> batch = List.of(List.of(new Piece(2_000, 0, 1, true)));

    transformer.brake(true);
    assertThat(transformer.runUnlessBraked(batch)).isEmpty();
    transformer.brake(false);
    assertThat(transformer.runUnlessBraked(batch)).isPresent();
  }
}
