package dev.engram4j.minilm;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtLoggingLevel;
import ai.onnxruntime.OrtSession;
import dev.engram4j.EngramException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.LongBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The model with some threads to run on, and the only class that touches ONNX Runtime. It takes a
 * batch of equally long passages, and gives the vectors of their positions in one buffer.
 */
final class Transformer {
  /**
   * Tokens per batch: enough for short passages to share a pass over the weights, and few enough
   * that a waiting query is not held up for long.
   */
  static final int BATCH_POSITIONS = 256;

  private static final LongBuffer ZEROS = directLongs(BATCH_POSITIONS, 0);
  private static final LongBuffer ONES = directLongs(BATCH_POSITIONS, 1);

  private final OrtEnvironment environment = OrtEnvironment.getEnvironment();
  private final OrtSession session;
  private final OrtSession.RunOptions breakable;
  private volatile boolean braking;

  Transformer(Path model, int threads) throws IOException {
    try (OrtSession.SessionOptions options = new OrtSession.SessionOptions()) {
      environment.setTelemetry(false);
      keepEnvironmentUntilExit();
      options.setIntraOpNumThreads(threads);
      // Workers that spin between a run's steps save a fifth of its time. Between runs they would
      // only take cores from the application.
      options.addConfigEntry("session.force_spinning_stop", "1");
      // ONNX Runtime would cache a memory plan for each input shape, and there are hundreds of
      // shapes.
      options.setMemoryPatternOptimization(false);
      // The arena would round the weights up to powers of two.
      options.addConfigEntry("session.use_device_allocator_for_initializers", "1");
      session = environment.createSession(model.toString(), options);
      breakable = new OrtSession.RunOptions();
    } catch (OrtException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  FloatBuffer run(List<List<Piece>> batch) {
    return run(batch, null);
  }

  /** Returns nothing if the brake is applied before the run ends. */
  Optional<FloatBuffer> runUnlessBraked(List<List<Piece>> batch) {
    try {
      return Optional.of(run(batch, breakable));
    } catch (EngramException e) {
      if (braking) {
        return Optional.empty();
      }
      throw e;
    }
  }

  void brake(boolean applied) {
    braking = applied;
    try {
      breakable.setTerminate(applied);
    } catch (OrtException e) {
      throw failed(e);
    }
  }

  /**
   * ONNX Runtime frees its environment in a shutdown hook. A run in another hook, such as the one
   * in which Spring closes the memory, would then use freed memory and could crash the JVM. The
   * native environment is reference counted, so taking one more reference keeps it. Only private
   * methods can do that.
   */
  private static void keepEnvironmentUntilExit() {
    try {
      Field api = Class.forName("ai.onnxruntime.OnnxRuntime").getDeclaredField("ortApiHandle");
      Method acquire =
          OrtEnvironment.class.getDeclaredMethod(
              "createHandle", long.class, int.class, String.class);
      api.setAccessible(true);
      acquire.setAccessible(true);
      acquire.invoke(
          null,
          api.getLong(null),
          OrtLoggingLevel.ORT_LOGGING_LEVEL_WARNING.getValue(),
          "engram4j");
    } catch (ReflectiveOperationException | InaccessibleObjectException e) {
      LoggerFactory.getLogger(Transformer.class)
          .warn(
              "This ONNX Runtime may crash the JVM if text is embedded during shutdown. Close the memory before that.",
              e);
    }
  }

  private FloatBuffer run(List<List<Piece>> batch, OrtSession.@Nullable RunOptions options) {
    int positions = batch.get(0).size() + 2;
    long[] shape = {batch.size(), positions};
    int size = batch.size() * positions;
    LongBuffer ids = directLongs(size, 0);
    for (List<Piece> passage : batch) {
      ids.put(WordPieces.START_MARK);
      passage.forEach(piece -> ids.put(piece.id()));
      ids.put(WordPieces.END_MARK);
    }
    try (OnnxTensor input = OnnxTensor.createTensor(environment, ids.flip(), shape);
        OnnxTensor mask = OnnxTensor.createTensor(environment, ONES.slice(0, size), shape);
        OnnxTensor types = OnnxTensor.createTensor(environment, ZEROS.slice(0, size), shape);
        OrtSession.Result result =
            session.run(
                Map.of("input_ids", input, "attention_mask", mask, "token_type_ids", types),
                options)) {
      return ((OnnxTensor) result.get(0)).getFloatBuffer();
    } catch (OrtException e) {
      throw failed(e);
    }
  }

  /** ONNX Runtime reads a direct buffer where it is, and would copy any other into a new one. */
  private static LongBuffer directLongs(int size, long value) {
    LongBuffer longs =
        ByteBuffer.allocateDirect(size * Long.BYTES).order(ByteOrder.nativeOrder()).asLongBuffer();
    for (int i = 0; i < size; i++) {
      longs.put(i, value);
    }
    return longs;
  }

  private static EngramException failed(OrtException cause) {
    return EngramException.retryable("The MiniLM embedder failed: " + cause.getMessage(), cause);
  }
}
