package dev.engram4j.boot;

import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.LanguageModel;
import org.jspecify.annotations.Nullable;

/**
 * A starter's bean that turns its framework's models into the memory's, for {@code
 * engram4j.extractor=model} and {@code engram4j.embedder=model}. Of several, the first by
 * {@code @Order} is used for whose type of model the application has a bean.
 *
 * @param <C> the framework's chat model
 * @param <E> the framework's embedding model
 */
public interface ModelAdapter<C, E> {
  /** Returns the type of the chat model's bean. */
  Class<C> chatModelType();

  /**
   * Wraps a chat model so that its calls are never remembered themselves.
   *
   * @param name the provider's model to ask for, or null for the one that the chat model has. Its
   *     other options stay.
   */
  LanguageModel languageModel(C model, @Nullable String name);

  /** Returns the type of the embedding model's bean. */
  Class<E> embeddingModelType();

  /** Wraps an embedding model, which the store is to know by this id. */
  Embedder embedder(String id, E model);

  /** Returns an id that tells this model's vectors from others. It may call the model. */
  String idOf(E model);
}
