package dev.engram4j.minilm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FusedModelTest {
  private static final String EXPORT = "/all-minilm-l6-v2.onnx";

  @TempDir Path folder;

  @Test
  void everyPositionGetsTheVectorThatTheExportGivesIt() throws IOException {
    Path plain = folder.resolve("plain");
    Path fused = Files.createFile(folder.resolve("fused"));
    try (InputStream first = MiniLmEmbedder.resource(EXPORT);
        InputStream second = MiniLmEmbedder.resource(EXPORT)) {
      Files.copy(first, plain);
      FusedModel.write(second, fused);
    }
    assertThat(Files.mismatch(plain, fused)).isNotNegative();

    Transformer expected = new Transformer(plain, 1);
    Transformer found = new Transformer(fused, 1);
    Random random = new Random(1);
    for (int length : List.of(1, 17, Passages.MAX_PIECES)) {
      List<List<Piece>> batch = List.of(passage(length, random), passage(length, random));
      assertThat(floats(found.run(batch)))
          .containsExactly(floats(expected.run(batch)), within(1e-3f));
    }

    found.brake(true);
    assertThat(found.runUnlessBraked(List.of(passage(5, random)))).isEmpty();
    found.brake(false);
    assertThat(found.runUnlessBraked(List.of(passage(5, random)))).isPresent();
  }

  @Test
  void anotherExportIsWrittenAsItIs() throws IOException {
    byte[] other = new Protobuf().add(7, new Protobuf().add(1, "a node")).toBytes();
    Path file = Files.createFile(folder.resolve("other"));

    FusedModel.write(new ByteArrayInputStream(other), file);

    assertThat(file).hasBinaryContent(other);
  }

  private static List<Piece> passage(int length, Random random) {
    return IntStream.range(0, length)
        .mapToObj(i -> new Piece(random.nextInt(1_000, 30_000), i, i + 1, true))
        .toList();
  }

  private static float[] floats(FloatBuffer buffer) {
    float[] floats = new float[buffer.remaining()];
    buffer.get(floats);
    return floats;
  }
}
