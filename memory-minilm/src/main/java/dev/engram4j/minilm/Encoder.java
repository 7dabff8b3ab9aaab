package dev.engram4j.minilm;

import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.groupingBy;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import dev.engram4j.EngramException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The transformer itself, and the only class that touches ONNX Runtime. */
final class Encoder {
  private static final int DIMENSIONS = 384;

  /** A model this small gains nothing from more threads. */
  private static final int MAX_THREADS = 4;

  /** Enough for short passages to share a pass over the weights, yet soon out of a query's way. */
  private static final int BATCH_POSITIONS = 256;

  private final OrtEnvironment environment;
  private final OrtSession session;

  private Encoder(OrtEnvironment environment, OrtSession session) {
    this.environment = environment;
    this.session = session;
  }

  /** Loads an ONNX model, by way of a temporary file so that its 90 MB never enter the heap. */
  static Encoder load(InputStream model) throws IOException {
    OrtEnvironment environment = OrtEnvironment.getEnvironment();
    Path file = Files.createTempFile("engram4j-minilm", ".onnx");
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      try (OutputStream out = Files.newOutputStream(file, WRITE)) {
        model.transferTo(out);
      }
      environment.setTelemetry(false);
      // Left to itself, ONNX Runtime counts the host's cores and not the container's.
      options.setIntraOpNumThreads(
          Math.min(MAX_THREADS, Runtime.getRuntime().availableProcessors()));
      // Spinning workers would take cores from the application.
      options.addConfigEntry("session.intra_op.allow_spinning", "0");
      // A pattern is kept for each shape of input, and ours have hundreds.
      options.setMemoryPatternOptimization(false);
      return new Encoder(environment, environment.createSession(file.toString(), options));
    } catch (OrtException e) {
      throw new IOException(e.getMessage(), e);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  /**
   * Returns for each passage the vectors of the start mark, its pieces and the end mark. Only
   * passages of equal length run together, so no work goes into padding.
   */
  List<float[][]> encode(List<List<Piece>> passages) {
    float[][][] states = new float[passages.size()][][];
    IntStream.range(0, passages.size())
        .boxed()
        .collect(groupingBy(index -> passages.get(index).size() + 2))
        .forEach(
            (positions, indexes) -> {
              int rows = BATCH_POSITIONS / positions;
              for (int from = 0; from < indexes.size(); from += rows) {
                List<Integer> batch = indexes.subList(from, Math.min(indexes.size(), from + rows));
                FloatBuffer output = run(batch.stream().map(passages::get).toList(), positions);
                batch.forEach(index -> states[index] = take(output, positions));
              }
            });
    return Arrays.asList(states);
  }

  private FloatBuffer run(List<List<Piece>> batch, int positions) {
    long[] shape = {batch.size(), positions};
    LongBuffer ids = LongBuffer.allocate(batch.size() * positions);
    for (List<Piece> passage : batch) {
      ids.put(WordPieces.START_MARK);
      passage.forEach(piece -> ids.put(piece.id()));
      ids.put(WordPieces.END_MARK);
    }
    long[] ones = new long[ids.capacity()];
    Arrays.fill(ones, 1);
    try (OnnxTensor input = OnnxTensor.createTensor(environment, ids.flip(), shape);
        OnnxTensor mask = OnnxTensor.createTensor(environment, LongBuffer.wrap(ones), shape);
        OnnxTensor types =
            OnnxTensor.createTensor(environment, LongBuffer.allocate(ones.length), shape);
        OrtSession.Result result =
            session.run(
                Map.of("input_ids", input, "attention_mask", mask, "token_type_ids", types))) {
      return ((OnnxTensor) result.get(0)).getFloatBuffer();
    } catch (OrtException e) {
      throw EngramException.retryable("The MiniLM embedder failed: " + e.getMessage(), e);
    }
  }

  private static float[][] take(FloatBuffer output, int positions) {
    float[][] vectors = new float[positions][DIMENSIONS];
    for (float[] vector : vectors) {
      output.get(vector);
    }
    return vectors;
  }
}
