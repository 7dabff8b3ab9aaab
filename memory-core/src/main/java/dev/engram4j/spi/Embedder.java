package dev.engram4j.spi;

import java.util.List;

/**
 * Turns text into vectors. Implementations are thread-safe.
 *
 * <p>Unless the builder is given one, the embedder is found with {@link java.util.ServiceLoader}.
 */
public interface Embedder {
  /**
   * Names the model and whatever else shapes its vectors. A store keeps this id and refuses an
   * embedder with another.
   */
  String id();

  /** Returns an embedding for each text, in order. No text is blank. */
  List<Embedding> embed(List<String> texts);

  /**
   * Returns what {@link #embed} would, for texts that nobody is waiting for. An embedder that
   * shares the application's cores can let its other calls go first.
   */
  default List<Embedding> embedInBackground(List<String> texts) {
    return embed(texts);
  }
}
