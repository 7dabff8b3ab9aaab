package dev.engram4j.testing;

import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.Embedding;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The real embedder, which must be on the class path. It embeds a text only once, since many tests
 * say the same things.
 */
public final class CachedMiniLm implements Embedder {
  public static final Embedder INSTANCE = new CachedMiniLm();

  private final Embedder real = ServiceLoader.load(Embedder.class).findFirst().orElseThrow();
  private final Map<String, Embedding> known = new ConcurrentHashMap<>();

  private CachedMiniLm() {}

  @Override
  public boolean isInProcess() {
    return true;
  }

  @Override
  public String id() {
    return real.id();
  }

  @Override
  public List<Embedding> embed(List<String> texts) {
    return embed(texts, real::embed);
  }

  @Override
  public List<Embedding> embedInBackground(List<String> texts) {
    return embed(texts, real::embedInBackground);
  }

  private List<Embedding> embed(List<String> texts, Function<List<String>, List<Embedding>> model) {
    List<String> unknown =
        texts.stream().distinct().filter(text -> !known.containsKey(text)).toList();
    List<Embedding> made = model.apply(unknown);
    for (int i = 0; i < unknown.size(); i++) {
      known.putIfAbsent(unknown.get(i), made.get(i));
    }
    return texts.stream().map(known::get).toList();
  }
}
