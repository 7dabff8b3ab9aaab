package dev.engram4j.internal.recall;

/** Arithmetic on vectors of equal length. */
final class VectorMath {
  private VectorMath() {}

  static float dot(float[] a, float[] b) {
    float sum = 0;
    for (int d = 0; d < a.length; d++) {
      sum += a[d] * b[d];
    }
    return sum;
  }

  /** Adds a multiple of a vector to a sum. */
  static void add(float[] sum, float factor, float[] vector) {
    for (int d = 0; d < sum.length; d++) {
      sum[d] += factor * vector[d];
    }
  }

  /** Scales a vector to unit length in place, unless it is zero, and returns it. */
  static float[] normalize(float[] vector) {
    float length = (float) Math.sqrt(dot(vector, vector));
    for (int d = 0; length > 0 && d < vector.length; d++) {
      vector[d] /= length;
    }
    return vector;
  }

  /** Returns how many longs hold one bit for each dimension. */
  static int longsFor(int dimensions) {
    return (dimensions + Long.SIZE - 1) / Long.SIZE;
  }
}
