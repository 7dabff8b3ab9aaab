package dev.engram4j.benchmarks;

import dev.engram4j.internal.embed.Calibration;
import dev.engram4j.internal.embed.Calibrator;
import dev.engram4j.internal.embed.Embeddings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Fits the default embedder's calibration, which ships in the core's jar. */
public final class Calibrate {
  private Calibrate() {}

  /** Takes the folder of the resource. */
  public static void main(String[] arguments) throws IOException {
    try (CachingEmbedder embedder = new CachingEmbedder()) {
      Path file = Path.of(arguments[0], Calibration.DEFAULT_RESOURCE);
      Files.write(file, Calibrator.fit(new Embeddings(embedder)).toBytes());
      System.out.println("Wrote " + file);
    }
  }
}
