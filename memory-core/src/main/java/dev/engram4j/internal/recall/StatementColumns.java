package dev.engram4j.internal.recall;

import java.util.Arrays;

/**
 * What scans over many statements read, in primitive arrays. Embedding the question has emptied the
 * processor's caches, so each object that a scan touched would cost a wait for memory.
 */
final class StatementColumns {
  private static final int ROW_BYTES = 33;

  /** The doc of each statement's episode. */
  int[] docs = new int[0];

  /** The part of its relevance that depends on no request; minus infinity if it tells nothing. */
  float[] priors = new float[0];

  /** The ordinal of its likeliest area, and the square root of the probability of that. */
  byte[] areas = new byte[0];

  float[] inArea = new float[0];

  /** The probability that it tells of a change, or NaN if it only asks or tells nothing. */
  float[] changes = new float[0];

  /** See {@link SentenceFeatures#nameBits} and {@link SentenceFeatures#termBits}. */
  long[] nameBits = new long[0];

  long[] termBits = new long[0];

  /** Each statement's {@link SentenceFeatures#signs}, or zeros. */
  private long[] signs = new long[0];

  private int width;

  void set(int number, int doc, SentenceFeatures sentence, float prior, boolean asks) {
    if (number == docs.length) {
      grow(DocTable.grown(number));
    }
    int area = sentence.gist().mainArea();
    docs[number] = doc;
    priors[number] = prior;
    areas[number] = (byte) area;
    inArea[number] = (float) Math.sqrt(sentence.gist().in(area));
    changes[number] = asks || prior == Float.NEGATIVE_INFINITY ? Float.NaN : sentence.change();
    nameBits[number] = sentence.nameBits();
    termBits[number] = sentence.termBits();
    if (width == 0 && sentence.hasVector()) {
      width = sentence.signs().length;
      signs = new long[docs.length * width];
    }
    System.arraycopy(sentence.signs(), 0, signs, number * width, sentence.signs().length);
  }

  /** Estimates a statement's cosine with a vector from the signs of both, or gives NaN. */
  float roughCosine(int number, long[] other) {
    if (width == 0 || other.length != width || signs[number * width] == 0) {
      return Float.NaN;
    }
    int differing = 0;
    for (int w = 0; w < width; w++) {
      differing += Long.bitCount(signs[number * width + w] ^ other[w]);
    }
    // The share of differing signs is the angle, and near a right angle the cosine is linear in it.
    return (float) Math.PI * (0.5f - (float) differing / (Long.SIZE * width));
  }

  long weight() {
    return (long) docs.length * ROW_BYTES + (long) signs.length * Long.BYTES;
  }

  private void grow(int capacity) {
    docs = Arrays.copyOf(docs, capacity);
    priors = Arrays.copyOf(priors, capacity);
    areas = Arrays.copyOf(areas, capacity);
    inArea = Arrays.copyOf(inArea, capacity);
    changes = Arrays.copyOf(changes, capacity);
    nameBits = Arrays.copyOf(nameBits, capacity);
    termBits = Arrays.copyOf(termBits, capacity);
    signs = Arrays.copyOf(signs, capacity * width);
  }
}
