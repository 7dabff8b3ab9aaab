package dev.engram4j.internal.recall;

import dev.engram4j.internal.embed.VectorMath;
import org.jspecify.annotations.Nullable;

/** Cosines with a query once the mean of an owner's vectors is taken from both sides. */
final class Centring {
  final float[] mean;

  /** The unit vector from the mean to the query. */
  final float[] direction;

  private final float meanSquared;
  private final float queryAlongMean;

  Centring(float[] mean, float @Nullable [] query) {
    this.mean = mean;
    meanSquared = VectorMath.dot(mean, mean);
    queryAlongMean = query == null ? 0 : VectorMath.dot(query, mean);
    direction = query == null ? mean : VectorMath.less(query, mean);
  }

  /** Takes a unit vector's dot products with the query and with the mean. */
  float cosine(float alongQuery, float alongMean) {
    float centred = alongQuery - alongMean - queryAlongMean + meanSquared;
    return centred / fromMean(alongMean) / fromMean(queryAlongMean);
  }

  /** Returns a unit vector's distance from the mean, given their dot product. */
  private float fromMean(float alongMean) {
    return (float) Math.sqrt(Math.max(0.01, 1 - 2 * alongMean + meanSquared));
  }
}
