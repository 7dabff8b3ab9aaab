package dev.engram4j.testing;

import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Sums a random vector for each word: enough for tests of where vectors go, not of meaning. */
public class WordEmbedder implements Embedder {
  /** Every text that was embedded. */
  public final Queue<String> texts = new ConcurrentLinkedQueue<>();

  private final String id;

  public WordEmbedder() {
    this("words");
  }

  public WordEmbedder(String id) {
    this.id = id;
  }

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public String id() {
    return id;
  }

  @Override
  public List<Embedding> embed(List<String> batch) {
    texts.addAll(batch);
    return batch.stream().map(text -> Embedding.of(text, vector(text))).toList();
  }

  public float[] vector(String text) {
    float[] vector = new float[64];
    for (String word : text.split("\\W+", -1)) {
      Random random = new Random((id + word).hashCode() * 0x9E3779B97F4A7C15L);
      for (int i = 0; i < vector.length; i++) {
        vector[i] += random.nextFloat() - 0.5f;
      }
    }
    return vector;
  }
}
