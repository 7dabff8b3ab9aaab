package dev.engram4j.minilm;

import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Turns passages into vectors, at once or in the background. */
final class Encoder {
  private static final int DIMENSIONS = 384;

  /** A model this small gains nothing from more threads. */
  private static final int MAX_THREADS = 4;

  /**
   * After yielding for this long, background work queues as foreground work, so that constant load
   * cannot starve it.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private final Transformer foreground;
  private final Transformer background;
  private final InferenceScheduler scheduler;

  private Encoder(Path model, int cores) throws IOException {
    int threads = Math.min(MAX_THREADS, cores);
    foreground = new Transformer(model, threads);
    // Background runs use half the cores, or any thread that wakes would wait milliseconds for one.
    // The thread count is fixed per ONNX session, so this may take a second copy of the weights.
    int half = Math.max(1, cores / 2);
    background = half < threads ? new Transformer(model, half) : foreground;
    scheduler = new InferenceScheduler(cores, threads, background::brake);
  }

  /** Loads an ONNX model, by way of a temporary file so that its 90 MB never enter the heap. */
  static Encoder load(InputStream model) throws IOException {
    Path file = Files.createTempFile("engram4j-minilm", ".onnx");
    try {
      // Written in place, so that it keeps the private permissions of a temporary file.
      try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.WRITE)) {
        model.transferTo(out);
      }
      // Left to itself, ONNX Runtime counts the host's cores and not the container's.
      return new Encoder(file, Runtime.getRuntime().availableProcessors());
    } finally {
      Files.deleteIfExists(file);
    }
  }

  /**
   * Returns for each passage the vectors of the start mark, its pieces and the end mark. Only
   * passages of equal length run together, so no work goes into padding.
   */
  List<float[][]> encode(List<List<Piece>> passages) {
    return encode(passages, batch -> scheduler.runInForeground(() -> foreground.run(batch)));
  }

  /** Like {@link #encode}, but in the gaps that other calls leave. */
  List<float[][]> encodeInBackground(List<List<Piece>> passages) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    return encode(
        passages,
        batch ->
            scheduler
                .runInBackground(() -> background.runUnlessBraked(batch), deadline)
                .orElseGet(() -> scheduler.runInForeground(() -> background.run(batch))));
  }

  private static List<float[][]> encode(
      List<List<Piece>> passages, Function<List<List<Piece>>, FloatBuffer> model) {
    float[][][] states = new float[passages.size()][][];
    IntStream.range(0, passages.size())
        .boxed()
        .collect(groupingBy(index -> passages.get(index).size() + 2))
        .forEach(
            (positions, indexes) -> {
              int rows = Transformer.BATCH_POSITIONS / positions;
              for (int from = 0; from < indexes.size(); from += rows) {
                List<Integer> batch = indexes.subList(from, Math.min(indexes.size(), from + rows));
                FloatBuffer output = model.apply(batch.stream().map(passages::get).toList());
                batch.forEach(index -> states[index] = take(output, positions));
              }
            });
    return Arrays.asList(states);
  }

  private static float[][] take(FloatBuffer output, int positions) {
    float[][] vectors = new float[positions][DIMENSIONS];
    for (float[] vector : vectors) {
      output.get(vector);
    }
    return vectors;
  }
}
