package dev.engram4j.boot;

import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.LanguageModel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;

/** Finds the application's own models, in whichever framework it has them. */
record ApplicationModels(BeanFactory beans) {
  private static final String EXTRACTOR = "engram4j.extractor=model";
  private static final String EMBEDDER = "engram4j.embedder=model";

  /** Without a name, the model is called as it is for chats. */
  LanguageModel languageModel(@Nullable String name) {
    return languageModel(adapterFor(ModelAdapter::chatModelType, EXTRACTOR), name);
  }

  /** Without an id, the model is asked for one. */
  Embedder embedder(@Nullable String id) {
    return embedder(adapterFor(ModelAdapter::embeddingModelType, EMBEDDER), id);
  }

  private <C> LanguageModel languageModel(ModelAdapter<C, ?> adapter, @Nullable String name) {
    C model = SetupException.unique(beans, adapter.chatModelType(), EXTRACTOR);
    return adapter.languageModel(model, name);
  }

  private <E> Embedder embedder(ModelAdapter<?, E> adapter, @Nullable String id) {
    E model = SetupException.unique(beans, adapter.embeddingModelType(), EMBEDDER);
    return adapter.embedder(id == null ? askForId(adapter, model) : id, model);
  }

  private static <E> String askForId(ModelAdapter<?, E> adapter, E model) {
    try {
      return adapter.idOf(model);
    } catch (RuntimeException e) {
      throw new SetupException(
          "The application's EmbeddingModel did not answer: " + e.getMessage(),
          "Check the model's settings, or set engram4j.embedder-id to start without asking it.",
          e);
    }
  }

  /** If no framework has such a model, this is the first adapter, whose error then says so. */
  private ModelAdapter<?, ?> adapterFor(
      Function<ModelAdapter<?, ?>, Class<?>> modelType, String setting) {
    List<ModelAdapter<?, ?>> adapters = new ArrayList<>();
    beans.getBeanProvider(ModelAdapter.class).orderedStream().forEachOrdered(adapters::add);
    return adapters.stream()
        .filter(adapter -> hasBean(modelType.apply(adapter)))
        .findFirst()
        .or(() -> adapters.stream().findFirst())
        .orElseThrow(
            () ->
                new SetupException(
                    setting + " needs the starter for Spring AI or for LangChain4j.",
                    "Add one, or remove the setting.",
                    null));
  }

  private boolean hasBean(Class<?> type) {
    return beans.getBeanProvider(type).stream().findAny().isPresent();
  }
}
