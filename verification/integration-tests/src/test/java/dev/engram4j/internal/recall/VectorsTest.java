package dev.engram4j.internal.recall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.engram4j.Role;
import dev.engram4j.internal.embed.VectorMath;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class VectorsTest {
  private static final String STORED =
      "01"
          + "02000000"
          + "01000000"
          + "00000000"
          + "07000000"
          + "0402013c"
          + "0081"
          + "02000000"
          + "01000000"
          + "0400"
          + "0100000000000000";

  private final Random random = new Random(1);

  @Test
  void theStoredFormOfVersionOneNeverChanges() {
    Embedding embedding =
        Embedding.of(
            List.of(Span.of(0, 7, new float[] {0, -2})),
            List.of(Span.of(0, 3, new float[] {1, 1}), Span.of(4, 7, new float[] {1, -1})));
    byte[] stored = HexFormat.of().parseHex(STORED);

    assertThat(Vectors.of("the cat", embedding).toBytes()).isEqualTo(stored);
    assertThat(Vectors.fromBytes(stored).toBytes()).isEqualTo(stored);
  }

  @Test
  void aNewerOrDamagedFormIsRefused() {
    byte[] stored = HexFormat.of().parseHex(STORED);
    for (int length = 0; length < stored.length; length++) {
      byte[] cut = Arrays.copyOf(stored, length);
      assertThatIllegalArgumentException().isThrownBy(() -> Vectors.fromBytes(cut));
    }
    stored[0] = 2;
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Vectors.fromBytes(stored))
        .withMessageContaining("version 2");
  }

  @Test
  void vectorsThatAreZeroOrNotFiniteAreLeftOut() {
    for (float bad : new float[] {0, Float.NaN, Float.POSITIVE_INFINITY}) {
      Vectors vectors = Vectors.of("x", Embedding.of("x", new float[] {bad, 0}));

      assertThat(Vectors.fromBytes(vectors.toBytes()).overall()).isNull();
    }
  }

  @Test
  void compactingKeepsTheDirection() {
    float[] vector = unit();

    assertThat(VectorMath.dot(of(vector).overall(), vector)).isCloseTo(1, within(1e-3f));
  }

  @Test
  void thePartToEmbedNeverSplitsACharacter() {
    assertThat(Vectors.partToEmbed(Role.TOOL, "x" + "😀".repeat(900))).hasSize(999);
  }

  @Test
  void theScanOfSignsFindsAModestlyNearPassageAmongThousands() {
    Memories memories = new Memories();
    Episode wanted = null;
    float[] question = unit();
    for (int i = 0; i < 5_000; i++) {
      Episode episode = memories.note("note " + i);
      float[] vector = unit();
      if (i == 1_234) {
        wanted = episode;
        VectorMath.add(vector, 0.6f, question);
      }
      memories.index.attach(episode.serial(), of(vector));
    }

    assertThat(memories.recall("unrelated words", of(question)).episodes()).startsWith(wanted);
  }

  @Test
  void anEpisodeNotYetEmbeddedIsFoundAmongEmbeddedOnes() {
    Memories memories = new Memories();
    for (int i = 0; i < 300; i++) {
      memories.index.attach(memories.note("note " + i).serial(), of(unit()));
    }
    Episode fresh = memories.note("I bought a kayak.");

    assertThat(memories.recall("Which kayak?", of(unit())).episodes()).startsWith(fresh);
  }

  private static Vectors of(float[] vector) {
    return Vectors.of("text", Embedding.of("text", vector));
  }

  private float[] unit() {
    float[] vector = new float[384];
    for (int d = 0; d < vector.length; d++) {
      vector[d] = (float) random.nextGaussian();
    }
    return VectorMath.normalize(vector);
  }
}
