package dev.engram4j.minilm;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.engram4j.EngramException;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Embeds text in process with all-MiniLM-L6-v2, an English model of 384 dimensions. It makes no
 * network call. With this module on the class path, a memory finds it by itself.
 *
 * <p>Text of any length is embedded whole: as passages of at most 126 word pieces, which end with a
 * sentence where they can, and with a vector for each piece. A passage's vector has unit length.
 *
 * <p>The first instance loads the model, in a second or two, and all later ones share it for the
 * life of the JVM. Instances are thread-safe and need no closing.
 */
public final class MiniLmEmbedder implements Embedder {
  @GuardedBy("MiniLmEmbedder.class")
  private static @Nullable Loaded shared;

  private final Loaded model;

  /**
   * Loads the model unless it is loaded already.
   *
   * @throws EngramException if the model cannot run here, naming the platform and the remedies
   */
  public MiniLmEmbedder() {
    this.model = load();
  }

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public String id() {
    return "all-MiniLM-L6-v2";
  }

  @Override
  public List<Embedding> embed(List<String> texts) {
    return embed(texts, model.encoder()::encode);
  }

  /**
   * Yields, even in the middle of a passage, to calls of {@link #embed} that need the cores. After
   * a second of yielding it queues like them.
   */
  @Override
  public List<Embedding> embedInBackground(List<String> texts) {
    return embed(texts, model.encoder()::encodeInBackground);
  }

  private List<Embedding> embed(
      List<String> texts, Function<List<List<Piece>>, List<float[][]>> encoder) {
    List<List<List<Piece>>> passagesByText =
        texts.stream().map(text -> Passages.split(text, model.tokenizer().split(text))).toList();
    List<float[][]> states = encoder.apply(passagesByText.stream().flatMap(List::stream).toList());

    List<Embedding> embeddings = new ArrayList<>(texts.size());
    int next = 0;
    for (List<List<Piece>> passages : passagesByText) {
      embeddings.add(assemble(passages, states.subList(next, next + passages.size())));
      next += passages.size();
    }
    return embeddings;
  }

  private static Embedding assemble(List<List<Piece>> passages, List<float[][]> states) {
    List<Span> pooled = new ArrayList<>();
    List<Span> tokens = new ArrayList<>();
    for (int p = 0; p < passages.size(); p++) {
      List<Piece> pieces = passages.get(p);
      float[][] state = states.get(p);
      int end = pieces.get(pieces.size() - 1).end();
      pooled.add(Span.of(pieces.get(0).start(), end, unitMean(state)));
      for (int i = 0; i < pieces.size(); i++) {
        tokens.add(Span.of(pieces.get(i).start(), pieces.get(i).end(), state[i + 1]));
      }
    }
    return Embedding.of(pooled, tokens);
  }

  /** Pools as the model was trained to: over every position, the start and end marks included. */
  private static float[] unitMean(float[][] vectors) {
    float[] sum = new float[vectors[0].length];
    for (float[] vector : vectors) {
      for (int d = 0; d < sum.length; d++) {
        sum[d] += vector[d];
      }
    }
    double squares = 0;
    for (float value : sum) {
      squares += value * value;
    }
    float scale = (float) (1 / Math.sqrt(squares));
    for (int d = 0; d < sum.length; d++) {
      sum[d] *= scale;
    }
    return sum;
  }

  /** Not a static initializer, so that every attempt reports the real cause of a failure. */
  private static synchronized Loaded load() {
    if (shared == null) {
      try (InputStream vocabulary = resource("all-minilm-l6-v2-tokenizer.json");
          InputStream weights = resource("all-minilm-l6-v2.onnx")) {
        shared = new Loaded(WordPieces.read(vocabulary), Encoder.load(weights));
      } catch (IOException | RuntimeException | LinkageError e) {
        throw EngramException.permanent(cannotLoad(e), e);
      }
    }
    return shared;
  }

  static InputStream resource(String name) throws IOException {
    InputStream in = MiniLmEmbedder.class.getResourceAsStream(name);
    if (in == null) {
      throw new IOException(name + " of dev.engram4j:engram4j-memory-minilm is missing");
    }
    return in;
  }

  private static String cannotLoad(Throwable failure) {
    return """
    The MiniLM embedder cannot load on %s %s with Java %s (%s). It runs on ONNX Runtime, \
    which needs Linux with glibc (not Alpine) or macOS on x64 or arm64, or Windows on x64 \
    with the Visual C++ runtime, and a java.io.tmpdir (now %s) in which files can be written \
    and executed. Provide those; or pass another embedder to Engram.builder().embedder(...); \
    or search by keyword alone with Engram.builder().keywordOnly(), in Spring \
    engram4j.embedder=none.\
    """
        .formatted(
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            System.getProperty("java.version"),
            failure.getMessage() == null && failure.getCause() != null
                ? failure.getCause()
                : failure,
            System.getProperty("java.io.tmpdir"));
  }

  private record Loaded(WordPieces tokenizer, Encoder encoder) {}
}
