package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.VectorMath;
import dev.engram4j.internal.embed.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The signs of every passage's vector, a column for each 64 dimensions, from which a scan estimates
 * cosines well enough to choose a shortlist. It reads a thirty-second of the memory that a scan of
 * floats would.
 */
final class Sketches {
  /**
   * The mean is shrunk towards zero as if there were this many more passages, because a few
   * passages give a poor estimate of it.
   */
  private static final int MEAN_PRIOR = 30;

  /** The mean magnitude of a standard normal variable. */
  private static final double MEAN_MAGNITUDE = Math.sqrt(2 / Math.PI);

  /**
   * The signs of some passages, one after the other.
   *
   * @param mean that of many passages, which stands in for these in the owner's {@link #mean}
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Sketch(long[] signs, float[] mean) {
    boolean isEmpty() {
      return signs.length == 0;
    }
  }

  private float[] sum = new float[0];
  private long[][] signs = new long[0][];
  private int[] docs = new int[0];
  private int size;

  /** Returns a query's vector, or null if these passages cannot be compared with it. */
  float @Nullable [] comparable(float @Nullable [] query) {
    return query != null && query.length == sum.length ? query : null;
  }

  boolean accepts(Vectors vectors) {
    return vectors.passages() > 0 && (size == 0 || vectors.dimensions() == sum.length);
  }

  void add(int doc, Vectors vectors, int passage) {
    add(doc, vectors.dimensions(), vectors.signs(passage), 0);
    vectors.addTo(sum, 1, passage);
  }

  void add(int doc, Sketch sketch) {
    for (int from = 0; from < sketch.signs().length; from += signs.length) {
      add(doc, sketch.mean().length, sketch.signs(), from);
      VectorMath.add(sum, 1, sketch.mean());
    }
  }

  private void add(int doc, int dimensions, long[] row, int from) {
    if (size == 0) {
      sum = new float[dimensions];
      signs = new long[VectorMath.longsFor(dimensions)][docs.length];
    }
    if (size == docs.length) {
      docs = Arrays.copyOf(docs, DocTable.grown(size));
      Arrays.setAll(signs, w -> Arrays.copyOf(signs[w], docs.length));
    }
    for (int w = 0; w < signs.length; w++) {
      signs[w][size] = row[from + w];
    }
    docs[size++] = doc;
  }

  /** Returns the sketch of each of so many docs. */
  Sketch[] byDoc(int count) {
    List<LongStream.Builder> rows = Stream.generate(LongStream::builder).limit(count).toList();
    for (int p = 0; p < size; p++) {
      for (long[] column : signs) {
        rows.get(docs[p]).add(column[p]);
      }
    }
    float[] mean = plainMean();
    return rows.stream().map(row -> new Sketch(row.build().toArray(), mean)).toArray(Sketch[]::new);
  }

  /** Returns the mean of the passages, not shrunk. */
  float[] plainMean() {
    float[] mean = new float[sum.length];
    VectorMath.add(mean, 1f / Math.max(1, size), sum);
    return mean;
  }

  /** Returns what the owner's passages have in common. */
  float[] mean() {
    float[] mean = new float[sum.length];
    VectorMath.add(mean, 1f / (size + MEAN_PRIOR), sum);

    return mean;
  }

  /**
   * Estimates each passage's cosine with a unit vector, and keeps the highest for each doc in the
   * array.
   */
  void estimate(float[] query, float[] byDoc) {
    // The query keeps two bits of magnitude for each dimension, which halves the error.
    int width = VectorMath.longsFor(sum.length);
    long[] negative = new long[width];
    long[] low = new long[width];
    long[] high = new long[width];
    double step = 0.6 / Math.sqrt(sum.length);
    int total = 0;
    for (int d = 0; d < sum.length; d++) {
      long level = Math.min(3, Math.round(Math.abs(query[d]) / step));
      negative[d >> 6] |= (query[d] < 0 ? 1L : 0L) << d;
      low[d >> 6] |= (level & 1) << d;
      high[d >> 6] |= (level >> 1) << d;
      total += (int) level;
    }
    float scale = (float) (step / Math.sqrt(sum.length) / MEAN_MAGNITUDE);
    int[] against = new int[size];
    for (int w = 0; w < width; w++) {
      addAgainst(signs[w], negative[w], low[w], high[w], against);
    }
    for (int p = 0; p < size; p++) {
      byDoc[docs[p]] = Math.max(byDoc[docs[p]], (total - 2 * against[p]) * scale);
    }
  }

  /**
   * For 64 dimensions, adds to each passage's total the query's magnitude wherever their signs
   * differ. A smaller total means a higher cosine.
   */
  private static void addAgainst(long[] column, long negative, long low, long high, int[] against) {
    for (int p = 0; p < against.length; p++) {
      long differing = column[p] ^ negative;
      against[p] += Long.bitCount(differing & low) + 2 * Long.bitCount(differing & high);
    }
  }

  long weight() {
    return (long) signs.length * docs.length * Long.BYTES
        + (long) (docs.length + sum.length) * Integer.BYTES;
  }
}
