package dev.engram4j.internal.embed;

import dev.engram4j.Role;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Range;
import dev.engram4j.spi.Embedding;
import dev.engram4j.spi.Embedding.Span;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An embedding in the compact, immutable form that is stored and searched: a byte for each
 * dimension of a passage, and a bit for each dimension of a token.
 *
 * <p>The stored form, little-endian:
 *
 * <pre>
 * byte  version, 1
 * int   dimensions, int passages
 *       for each passage: int start, int end, float scale that gives its bytes unit length
 *       for each passage: a signed byte for each dimension
 * int   dimensions of a token, int tokens
 *       for each token: unsigned short start
 *       for each token: longs with a bit for each dimension, set if it is positive
 * </pre>
 */
public final class Vectors {
  // Embedding costs time in proportion to length. What users say is most of what is asked for
  // later; answers and tool results are most of the text, and say early what they are about.
  private static final int USER_CHARS = 24_000;
  private static final int OTHER_CHARS = 1_000;

  private static final byte VERSION = 1;
  private static final int PASSAGE_HEADER_BYTES = 12;
  private static final int OBJECT_BYTES = 160;

  private final int dimensions;
  private final int[] bounds;
  private final float[] scales;
  private final byte[] values;
  private final TokenSigns tokens;

  private Vectors(int dimensions, int[] bounds, float[] scales, byte[] values, TokenSigns tokens) {
    this.dimensions = dimensions;
    this.bounds = bounds;
    this.scales = scales;
    this.values = values;
    this.tokens = tokens;
  }

  /** Returns the leading part of a memory's or, as {@link Role#USER}, a query's text to embed. */
  public static String partToEmbed(Role role, String text) {
    return Clip.head(text, role == Role.USER ? USER_CHARS : OTHER_CHARS);
  }

  /** Compacts the embedding of a text. A passage whose vector is zero or not finite is left out. */
  public static Vectors of(String text, Embedding embedding) {
    return of(embedding.passages(), TokenSigns.of(text, embedding.tokens()));
  }

  private static Vectors of(List<Span> spans, TokenSigns tokens) {
    List<Span> passages = spans.stream().filter(p -> peak(p.vector()) > 0).toList();
    int dimensions = passages.isEmpty() ? 0 : passages.get(0).vector().length;
    int[] bounds = new int[2 * passages.size()];
    float[] scales = new float[passages.size()];
    byte[] values = new byte[passages.size() * dimensions];
    for (int p = 0; p < scales.length; p++) {
      float[] vector = checked(passages.get(p), dimensions);
      float peak = peak(vector);
      long squares = 0;
      for (int d = 0; d < dimensions; d++) {
        int value = Math.round(vector[d] / peak * Byte.MAX_VALUE);
        values[p * dimensions + d] = (byte) value;
        squares += (long) value * value;
      }
      scales[p] = (float) (1 / Math.sqrt((double) squares));
      bounds[2 * p] = passages.get(p).start();
      bounds[2 * p + 1] = passages.get(p).end();
    }
    return new Vectors(dimensions, bounds, scales, values, tokens);
  }

  /** Joins the vectors of a text's sentences, a passage for each and without their tokens. */
  public static Vectors ofSentences(List<Range> sentences, List<Vectors> ofEach) {
    List<Span> passages = new ArrayList<>();
    for (int i = 0; i < sentences.size(); i++) {
      float[] vector = ofEach.get(i).overall();
      if (vector != null) {
        passages.add(Span.of(sentences.get(i).start(), sentences.get(i).end(), vector));
      }
    }
    return of(passages, TokenSigns.NONE);
  }

  /**
   * Reads the stored form.
   *
   * @throws IllegalArgumentException if it is damaged or of a newer version
   */
  public static Vectors fromBytes(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    try {
      byte version = in.get();
      if (version != VERSION) {
        throw new IllegalArgumentException(
            "Stored vectors have format version " + version + "; upgrade Engram4j to read them.");
      }
      int dimensions = readCount(in, 0);
      float[] scales = new float[readCount(in, (long) PASSAGE_HEADER_BYTES + dimensions)];
      int[] bounds = new int[2 * scales.length];
      for (int p = 0; p < scales.length; p++) {
        bounds[2 * p] = in.getInt();
        bounds[2 * p + 1] = in.getInt();
        scales[p] = in.getFloat();
      }
      byte[] values = new byte[scales.length * dimensions];
      in.get(values);
      return new Vectors(dimensions, bounds, scales, values, TokenSigns.read(in));
    } catch (BufferUnderflowException e) {
      throw new IllegalArgumentException("Stored vectors are cut short or damaged.", e);
    }
  }

  /** Returns the stored form, which is never empty. */
  public byte[] toBytes() {
    ByteBuffer out = ByteBuffer.allocate(bytes()).order(ByteOrder.LITTLE_ENDIAN);
    out.put(VERSION).putInt(dimensions).putInt(scales.length);
    for (int p = 0; p < scales.length; p++) {
      out.putInt(start(p)).putInt(end(p)).putFloat(scales[p]);
    }
    tokens.write(out.put(values));
    return out.array();
  }

  /** Returns these vectors with an offset taken from each passage's. */
  public Vectors less(float[] offset) {
    if (offset.length != dimensions || peak(offset) == 0) {
      return this;
    }
    List<Span> passages = new ArrayList<>();
    for (int p = 0; p < scales.length; p++) {
      float[] vector = new float[dimensions];
      addTo(vector, 1, p);
      passages.add(Span.of(start(p), end(p), VectorMath.less(vector, offset)));
    }
    return of(passages, tokens);
  }

  /** Returns one unit vector for the whole text, or null if the model saw nothing in it. */
  public float @Nullable [] overall() {
    if (scales.length == 0) {
      return null;
    }
    float[] sum = new float[dimensions];
    for (int p = 0; p < scales.length; p++) {
      addTo(sum, Math.max(1, end(p) - start(p)), p);
    }
    return VectorMath.normalize(sum);
  }

  /** Returns the length of a passage's vector, or 0 if there is none. */
  public int dimensions() {
    return dimensions;
  }

  public int passages() {
    return scales.length;
  }

  public int start(int passage) {
    return bounds[2 * passage];
  }

  public int end(int passage) {
    return bounds[2 * passage + 1];
  }

  public TokenSigns tokens() {
    return tokens;
  }

  public long weight() {
    return (long) OBJECT_BYTES + bytes();
  }

  /** Returns the dot product of a passage's unit vector and another vector. */
  public float dot(int passage, float[] other) {
    // Four sums, since the JIT may not reorder one, and each addition would wait for the last.
    float a = 0;
    float b = 0;
    float c = 0;
    float e = 0;
    int base = passage * dimensions;
    int d = 0;
    for (; d < dimensions - 3; d += 4) {
      a += other[d] * values[base + d];
      b += other[d + 1] * values[base + d + 1];
      c += other[d + 2] * values[base + d + 2];
      e += other[d + 3] * values[base + d + 3];
    }
    for (; d < dimensions; d++) {
      a += other[d] * values[base + d];
    }
    return (a + b + c + e) * scales[passage];
  }

  /** Returns the first passage that has the highest dot product with a vector. */
  public int nearestPassage(float[] other) {
    int nearest = 0;
    for (int p = 1; p < scales.length; p++) {
      nearest = dot(p, other) > dot(nearest, other) ? p : nearest;
    }
    return nearest;
  }

  /** Returns the cosine of a passage and one of another text. */
  public float cosine(int passage, Vectors other, int otherPassage) {
    int own = passage * dimensions;
    int theirs = otherPassage * dimensions;
    int sum = 0;
    for (int d = 0; d < dimensions; d++) {
      sum += values[own + d] * other.values[theirs + d];
    }
    return sum * scales[passage] * other.scales[otherPassage];
  }

  /** Returns the passage that overlaps a range most, or -1 if none does. */
  public int passageOver(Range range) {
    int best = -1;
    int most = 0;
    for (int p = 0; p < scales.length; p++) {
      int overlap = Math.min(end(p), range.end()) - Math.max(start(p), range.start());
      if (overlap > most) {
        best = p;
        most = overlap;
      }
    }
    return best;
  }

  /** Adds a multiple of a passage's unit vector to a sum. */
  public void addTo(float[] sum, float factor, int passage) {
    float scale = factor * scales[passage];
    for (int d = 0; d < dimensions; d++) {
      sum[d] += scale * values[passage * dimensions + d];
    }
  }

  /** Returns a bit for each of a passage's dimensions, set if it is negative. */
  public long[] signs(int passage) {
    long[] signs = new long[VectorMath.longsFor(dimensions)];
    for (int d = 0; d < dimensions; d++) {
      signs[d >> 6] |= (long) (values[passage * dimensions + d] >>> 31) << d;
    }
    return signs;
  }

  static float[] checked(Span span, int dimensions) {
    if (span.vector().length != dimensions) {
      throw new IllegalArgumentException(
          "The embedder gave one text vectors of %s and of %s dimensions."
              .formatted(dimensions, span.vector().length));
    }
    return span.vector();
  }

  /** Reads a number of items, which must fit in what is left. */
  static int readCount(ByteBuffer in, long bytesEach) {
    int count = in.getInt();
    if (count < 0 || count * bytesEach > in.remaining()) {
      throw new BufferUnderflowException();
    }
    return count;
  }

  /** Returns the length of the stored form. */
  int bytes() {
    return 1
        + 2 * Integer.BYTES
        + scales.length * PASSAGE_HEADER_BYTES
        + values.length
        + tokens.bytes();
  }

  /** Returns the largest magnitude, or 0 if any is not finite. */
  private static float peak(float[] vector) {
    float peak = 0;
    for (float value : vector) {
      peak = Math.max(peak, Math.abs(value));
    }
    return Float.isFinite(peak) ? peak : 0;
  }
}
