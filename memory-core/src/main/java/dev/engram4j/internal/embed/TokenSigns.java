package dev.engram4j.internal.embed;

import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.Range;
import dev.engram4j.internal.text.Trait;
import dev.engram4j.internal.text.Word;
import dev.engram4j.internal.text.Words;
import dev.engram4j.spi.Embedding.Span;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * The token vectors of a text, each as the signs of its dimensions. The share of signs in which two
 * vectors differ estimates the angle between them. Stop words and punctuation are left out, which
 * halves the size and the time to match.
 */
public final class TokenSigns {
  public static final TokenSigns NONE = new TokenSigns(0, new char[0], new long[0]);

  /**
   * Cosines are looked up for this many angles up to 180 degrees. The usual dimensions divide it.
   */
  private static final int STEPS = 3_072;

  private static final float[] COSINES = cosines();
  private static final int LONGS_A_CACHE_LINE = 8;

  private final int dimensions;
  private final int width;
  private final char[] starts;
  private final long[] signs;

  private TokenSigns(int dimensions, char[] starts, long[] signs) {
    this.dimensions = dimensions;
    this.width = VectorMath.longsFor(dimensions);
    this.starts = starts;
    this.signs = signs;
  }

  static TokenSigns of(String text, List<Span> tokens) {
    if (tokens.isEmpty()) {
      return NONE;
    }
    BitSet content = new BitSet();
    for (Word word : Words.of(Clip.head(text, Character.MAX_VALUE))) {
      if (!word.is(Trait.STOP)) {
        content.set(word.start(), word.end());
      }
    }
    List<Span> kept =
        tokens.stream()
            .filter(
                t -> content.get(t.start()) && Character.isLetterOrDigit(text.charAt(t.start())))
            .toList();
    int dimensions = tokens.get(0).vector().length;
    int width = VectorMath.longsFor(dimensions);
    char[] starts = new char[kept.size()];
    long[] signs = new long[kept.size() * width];
    for (int t = 0; t < starts.length; t++) {
      starts[t] = (char) kept.get(t).start();
      float[] vector = Vectors.checked(kept.get(t), dimensions);
      for (int d = 0; d < dimensions; d++) {
        signs[t * width + (d >> 6)] |= (vector[d] > 0 ? 1L : 0L) << d;
      }
    }
    return new TokenSigns(dimensions, starts, signs);
  }

  static TokenSigns read(ByteBuffer in) {
    int dimensions = Vectors.readCount(in, 0);
    int width = VectorMath.longsFor(dimensions);
    char[] starts = new char[Vectors.readCount(in, Character.BYTES + (long) width * Long.BYTES)];
    long[] signs = new long[starts.length * width];
    in.asCharBuffer().get(starts);
    in.position(in.position() + starts.length * Character.BYTES).asLongBuffer().get(signs);
    in.position(in.position() + signs.length * Long.BYTES);
    return dimensions == 0 ? NONE : new TokenSigns(dimensions, starts, signs);
  }

  void write(ByteBuffer out) {
    out.putInt(dimensions).putInt(starts.length).asCharBuffer().put(starts);
    out.position(out.position() + starts.length * Character.BYTES).asLongBuffer().put(signs);
    out.position(out.position() + signs.length * Long.BYTES);
  }

  int bytes() {
    return 2 * Integer.BYTES + starts.length * Character.BYTES + signs.length * Long.BYTES;
  }

  /** Returns 0 if the embedder has no token vectors. */
  public int dimensions() {
    return dimensions;
  }

  int count() {
    return starts.length;
  }

  /** Returns the index in the text at which a token starts. */
  public int start(int token) {
    return starts[token];
  }

  /** Returns the first token that starts at or after an index of the text, or the count. */
  public int firstFrom(int index) {
    if (index > Character.MAX_VALUE) {
      return starts.length;
    }
    int found = Arrays.binarySearch(starts, (char) index);
    return found >= 0 ? found : -found - 1;
  }

  /** Returns the tokens that start in a range of the text. */
  public TokenSigns within(Range range) {
    int from = firstFrom(range.start());
    int to = firstFrom(range.end());
    return to - from == starts.length
        ? this
        : new TokenSigns(
            dimensions,
            Arrays.copyOfRange(starts, from, to),
            Arrays.copyOfRange(signs, from * width, to * width));
  }

  /** Reads the signs into the processor's cache. The result means nothing, but must be kept. */
  public long prefetch() {
    long sum = 0;
    for (int i = 0; i < signs.length; i += LONGS_A_CACHE_LINE) {
      sum += signs[i];
    }
    return sum;
  }

  /** Returns the token most like one of another text, or -1 if there is none to compare. */
  public int nearest(TokenSigns other, int token) {
    int nearest = -1;
    int fewest = Integer.MAX_VALUE;
    for (int t = 0; dimensions == other.dimensions && t < starts.length; t++) {
      int differing = differing(t, other, token);
      if (differing < fewest) {
        fewest = differing;
        nearest = t;
      }
    }
    return nearest;
  }

  /** Estimates the cosine between a token of another text and the nearest one here, or gives 0. */
  public float nearestCosine(TokenSigns other, int token) {
    if (dimensions != other.dimensions || starts.length == 0) {
      return 0;
    }
    if (width != 6) {
      return cosine(nearest(other, token), other, token);
    }
    // The default model's width. Written out, recall's hottest loop keeps the token in registers.
    int j = token * 6;
    long b0 = other.signs[j];
    long b1 = other.signs[j + 1];
    long b2 = other.signs[j + 2];
    long b3 = other.signs[j + 3];
    long b4 = other.signs[j + 4];
    long b5 = other.signs[j + 5];
    long[] a = signs;
    int fewest = dimensions;
    for (int i = 0; i < a.length - 5; i += 6) {
      fewest =
          Math.min(
              fewest,
              Long.bitCount(a[i] ^ b0)
                  + Long.bitCount(a[i + 1] ^ b1)
                  + Long.bitCount(a[i + 2] ^ b2)
                  + Long.bitCount(a[i + 3] ^ b3)
                  + Long.bitCount(a[i + 4] ^ b4)
                  + Long.bitCount(a[i + 5] ^ b5));
    }
    return cosineOf(fewest);
  }

  /** Estimates the cosine between a token and one of another text. */
  public float cosine(int own, TokenSigns other, int token) {
    return cosineOf(differing(own, other, token));
  }

  private float cosineOf(int differing) {
    return COSINES[(int) ((long) STEPS * differing / dimensions)];
  }

  private static float[] cosines() {
    float[] cosines = new float[STEPS + 1];
    for (int step = 0; step <= STEPS; step++) {
      cosines[step] = (float) Math.cos(Math.PI * step / STEPS);
    }
    return cosines;
  }

  private int differing(int own, TokenSigns other, int token) {
    long[] a = signs;
    long[] b = other.signs;
    int i = own * width;
    int j = token * width;
    int differing = 0;
    for (int w = 0; w < width; w++) {
      differing += Long.bitCount(a[i + w] ^ b[j + w]);
    }
    return differing;
  }
}
