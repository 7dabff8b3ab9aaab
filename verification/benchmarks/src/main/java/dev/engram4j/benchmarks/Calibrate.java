package dev.engram4j.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Vectors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Fits the calibrations of the default embedder and of words alone, which ship in the core's jar.
 */
public final class Calibrate {
  private Calibrate() {}

  /** Takes the folder of the resources. */
  public static void main(String[] arguments) throws IOException {
    List<String> texts = Calibration.texts();
    List<float[]> vectors = new ArrayList<>();
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      for (String text : texts) {
        vectors.add(
            requireNonNull(Vectors.of(text, embedder.embed(List.of(text)).get(0)).overall()));
      }
    }
    write(Path.of(arguments[0], Calibration.DEFAULT_RESOURCE), vectors);
    write(
        Path.of(arguments[0], Calibration.WORDS_RESOURCE),
        Collections.nCopies(texts.size(), new float[0]));
  }

  private static void write(Path file, List<float[]> vectors) throws IOException {
    Files.write(file, Calibration.fit(vectors).toBytes());
    System.out.println("Wrote " + file);
  }
}
