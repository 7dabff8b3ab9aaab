package dev.engram4j.internal.embed;

import java.util.DoubleSummaryStatistics;
import java.util.List;

/**
 * Puts an embedder's cosines on the scale for which the floor and the weights were chosen, which is
 * that of MiniLM on English. Some embedders give unrelated texts a cosine of 0.75, and an English
 * one sees all German texts as alike, so a cosine counts by how far it stands out from those.
 *
 * @param mean the mean cosine of unrelated texts
 * @param deviation their standard deviation
 */
public record CosineScale(float mean, float deviation) {
  /** The scale that changes nothing. */
  public static final CosineScale STANDARD = new CosineScale(0.075f, 0.09f);

  /** An embedder that tells texts apart by less than this would have its noise magnified. */
  private static final float LEAST_DEVIATION = 0.01f;

  /** A scale this near the standard differs from it only by the choice of examples. */
  private static final float NOISE = 0.01f;

  /** Returns a cosine on the standard scale. */
  public float standardise(float cosine) {
    return Math.min(1, STANDARD.mean + (cosine - mean) * STANDARD.deviation / deviation);
  }

  /** Returns the scale of some unit vectors, most pairs of which are unrelated. */
  static CosineScale of(List<float[]> vectors) {
    DoubleSummaryStatistics cosines = new DoubleSummaryStatistics();
    DoubleSummaryStatistics squares = new DoubleSummaryStatistics();
    for (int i = 0; i < vectors.size(); i++) {
      for (float[] other : vectors.subList(0, i)) {
        double cosine = VectorMath.dot(vectors.get(i), other);
        cosines.accept(cosine);
        squares.accept(cosine * cosine);
      }
    }
    double mean = cosines.getAverage();
    double deviation = Math.sqrt(Math.max(0, squares.getAverage() - mean * mean));
    if (Math.abs(mean - STANDARD.mean) < NOISE
        && Math.abs(deviation - STANDARD.deviation) < NOISE) {
      return STANDARD;
    }
    return new CosineScale((float) mean, Math.max(LEAST_DEVIATION, (float) deviation));
  }
}
