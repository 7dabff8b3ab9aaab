package dev.engram4j.internal.embed;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Logistic regression from a text's words and vector to the probability of each of some labels. */
final class LinearModel {
  private static final int EPOCHS = 40;
  private static final float FIRST_RATE = 0.6f;
  private static final float RIDGE = 1.5e-4f;

  /** Weights are kept as multiples of this in 16 bits, which halves their size when stored. */
  private static final float QUANTUM = 1f / 1_024;

  /** Whether exactly one label is true of a text (softmax), or any number (a sigmoid each). */
  private final boolean exclusive;

  /** For each label, a weight for each of the {@link Features} and then for each dimension. */
  private final float[][] weights;

  /**
   * A text to learn from.
   *
   * @param targets for each label 1 or 0, or NaN if the text says nothing about it
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Sample(Features words, float[] vector, float[] targets) {}

  LinearModel(boolean exclusive, int labels, int dimensions) {
    this.exclusive = exclusive;
    this.weights = new float[labels][Features.COUNT + dimensions];
  }

  /** Returns the part of each label's logit that comes from the words. */
  float[] logits(Features words) {
    float[] logits = new float[weights.length];
    for (int label = 0; label < logits.length; label++) {
      for (int i = 0; i < words.indexes().length; i++) {
        logits[label] += weights[label][words.indexes()[i]] * words.values()[i];
      }
    }
    return logits;
  }

  /** Returns each label's probability, given {@link #logits} and a vector, which may be empty. */
  float[] probabilities(float[] fromWords, float[] vector) {
    float[] odds = new float[weights.length];
    float total = 0;
    for (int label = 0; label < odds.length; label++) {
      odds[label] = (float) StrictMath.exp(Math.min(50, fromWords[label] + dot(label, vector)));
      total += odds[label];
    }
    for (int label = 0; label < odds.length; label++) {
      odds[label] /= exclusive ? total : 1 + odds[label];
    }
    return odds;
  }

  /** Fits the weights by stochastic gradient descent. The result depends on the samples alone. */
  void fit(List<Sample> samples) {
    float[] emphasis = emphasisOfLabels(samples);
    List<Sample> order = new ArrayList<>(samples);
    Random random = new Random(0);
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
      float rate = FIRST_RATE * (EPOCHS - epoch) / EPOCHS;
      Collections.shuffle(order, random);
      order.forEach(sample -> descend(sample, rate, emphasis));
      float shrink = 1 - rate * RIDGE * samples.size();
      for (float[] row : weights) {
        // The first weight is the bias, which is not regularised.
        for (int i = 1; i < row.length; i++) {
          row[i] *= shrink;
        }
      }
    }
  }

  /** Returns the length of the stored form. */
  int bytes() {
    return weights.length * weights[0].length * Short.BYTES;
  }

  void write(ByteBuffer out) {
    for (float[] row : weights) {
      for (float weight : row) {
        out.putShort((short) Math.round(Math.max(-31, Math.min(31, weight)) / QUANTUM));
      }
    }
  }

  void read(ByteBuffer in) {
    for (float[] row : weights) {
      for (int i = 0; i < row.length; i++) {
        row[i] = in.getShort() * QUANTUM;
      }
    }
  }

  private void descend(Sample sample, float rate, float[] emphasis) {
    float[] targets = sample.targets();
    float[] predicted = probabilities(logits(sample.words()), sample.vector());
    float ofSample = 0;
    for (int label = 0; exclusive && label < targets.length; label++) {
      ofSample += targets[label] * emphasis[label];
    }
    for (int label = 0; label < targets.length; label++) {
      float weight = exclusive ? ofSample : targets[label] == 1 ? emphasis[label] : 1;
      if (!Float.isNaN(targets[label])) {
        add(weights[label], rate * weight * (targets[label] - predicted[label]), sample);
      }
    }
  }

  private static void add(float[] row, float step, Sample sample) {
    for (int i = 0; i < sample.words().indexes().length; i++) {
      row[sample.words().indexes()[i]] += step * sample.words().values()[i];
    }
    float[] vector = sample.vector();
    for (int d = 0; d < vector.length; d++) {
      row[Features.COUNT + d] += step * vector[d];
    }
  }

  /** Returns how much a sample of each label counts: more, the rarer the label. */
  private float[] emphasisOfLabels(List<Sample> samples) {
    float[] emphasis = new float[weights.length];
    for (int label = 0; label < emphasis.length; label++) {
      int positive = 0;
      int known = 0;
      for (Sample sample : samples) {
        positive += sample.targets()[label] == 1 ? 1 : 0;
        known += Float.isNaN(sample.targets()[label]) ? 0 : 1;
      }
      double even = (double) known / (exclusive ? emphasis.length : 2);
      emphasis[label] = (float) Math.sqrt(even / Math.max(1, positive));
    }
    return emphasis;
  }

  private float dot(int label, float[] vector) {
    // Four sums, since the JIT may not reorder one, and each addition would wait for the last.
    float[] row = weights[label];
    float a = 0;
    float b = 0;
    float c = 0;
    float e = 0;
    int d = 0;
    for (; d < vector.length - 3; d += 4) {
      a += row[Features.COUNT + d] * vector[d];
      b += row[Features.COUNT + d + 1] * vector[d + 1];
      c += row[Features.COUNT + d + 2] * vector[d + 2];
      e += row[Features.COUNT + d + 3] * vector[d + 3];
    }
    for (; d < vector.length; d++) {
      a += row[Features.COUNT + d] * vector[d];
    }
    return a + b + c + e;
  }
}
