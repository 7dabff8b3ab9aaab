package dev.engram4j.spi;

import static java.util.Objects.requireNonNull;

import dev.engram4j.internal.embed.FittedBatches;
import dev.engram4j.internal.embed.PassageEmbedder;
import dev.engram4j.internal.support.Limits;
import java.util.List;
import java.util.function.Function;

/**
 * Turns text into vectors. Implementations are thread-safe.
 *
 * <p>Unless the builder is given one, the embedder is found with {@link java.util.ServiceLoader}.
 */
public interface Embedder {
  /**
   * Returns an embedder for a model that gives one vector for a text. Long text is embedded in
   * passages, since many models silently drop what is past their limit. If the model refuses a
   * batch, smaller ones are sent.
   *
   * @param id see {@link #id}
   * @param model returns a vector for each text, in order, or throws an {@link
   *     dev.engram4j.EngramException}
   * @throws IllegalArgumentException if the id is blank or longer than 1,024 characters
   */
  static Embedder of(String id, Function<List<String>, List<float[]>> model) {
    return new PassageEmbedder(
        Limits.id("embedder id", id), new FittedBatches(requireNonNull(model, "model")), false);
  }

  /**
   * Like {@link #of}, for a model that {@linkplain #isInProcess runs on the application's cores}.
   */
  static Embedder inProcess(String id, Function<List<String>, List<float[]>> model) {
    return new PassageEmbedder(
        Limits.id("embedder id", id), new FittedBatches(requireNonNull(model, "model")), true);
  }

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

  /**
   * Returns whether the model runs on the application's cores. Indexing then gives it one memory at
   * a time, between turns. Any other gets up to four calls at once, each with texts of many owners.
   */
  default boolean isInProcess() {
    return false;
  }
}
