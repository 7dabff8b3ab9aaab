package dev.engram4j.benchmarks.speed;

import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.minilm.MiniLmEmbedder;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** MiniLM with the questions embedded beforehand, for figures that leave embedding out. */
final class Precomputed implements Embedder {
  private final Embedder model = new MiniLmEmbedder();
  private final Map<String, Embedding> ready = new HashMap<>();
  private final AtomicInteger others = new AtomicInteger();

  Precomputed(List<Exchange> exchanges) {
    for (Exchange exchange : exchanges) {
      ready.put(exchange.question(), model.embed(List.of(exchange.question())).get(0));
    }
  }

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public String id() {
    return model.id();
  }

  @Override
  public List<Embedding> embed(List<String> texts) {
    return texts.stream().map(this::embed).toList();
  }

  Embedding embed(String text) {
    Embedding embedding = ready.get(text);
    if (embedding != null) {
      return embedding;
    }
    others.incrementAndGet();
    return model.embed(List.of(text)).get(0);
  }

  /** Returns how many texts other than the questions it was asked for. */
  int others() {
    return others.get();
  }
}
