package dev.engram4j.internal.embed;

/** Arithmetic on vectors of equal length. */
public final class VectorMath {
  private VectorMath() {}

  public static float dot(float[] a, float[] b) {
    float sum = 0;
    for (int d = 0; d < a.length; d++) {
      sum += a[d] * b[d];
    }
    return sum;
  }

  /** Adds a multiple of a vector to a sum. */
  public static void add(float[] sum, float factor, float[] vector) {
    for (int d = 0; d < sum.length; d++) {
      sum[d] += factor * vector[d];
    }
  }

  /** Scales a vector to unit length in place, unless it is zero, and returns it. */
  public static float[] normalize(float[] vector) {
    float length = (float) Math.sqrt(dot(vector, vector));
    for (int d = 0; length > 0 && d < vector.length; d++) {
      vector[d] /= length;
    }
    return vector;
  }

  /** Returns the unit vector from one point to another. */
  public static float[] less(float[] vector, float[] origin) {
    float[] difference = vector.clone();
    add(difference, -1, origin);
    return normalize(difference);
  }

  /** Returns how many longs hold one bit for each dimension. */
  public static int longsFor(int dimensions) {
    return (dimensions + Long.SIZE - 1) / Long.SIZE;
  }
}
