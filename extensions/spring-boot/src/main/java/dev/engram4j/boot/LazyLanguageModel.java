package dev.engram4j.boot;

import dev.engram4j.spi.LanguageModel;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** The application's chat model, looked up late, since its tools may themselves need the memory. */
record LazyLanguageModel(ApplicationModels models, @Nullable String name)
    implements LanguageModel, SmartInitializingSingleton {
  /** Fails the start-up, and not the first extraction, if there is no model to use. */
  @Override
  public void afterSingletonsInstantiated() {
    models.languageModel(name);
  }

  @Override
  public Reply complete(String instructions, String input) {
    return models.languageModel(name).complete(instructions, input);
  }
}
