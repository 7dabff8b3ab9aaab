package dev.engram4j.boot;

import dev.engram4j.spi.LanguageModel;
import org.springframework.beans.factory.SmartInitializingSingleton;

/** The application's chat model, looked up late, since its tools may themselves need the memory. */
record LazyLanguageModel(ApplicationModels models)
    implements LanguageModel, SmartInitializingSingleton {
  /** Fails the start-up, and not the first extraction, if there is no model to use. */
  @Override
  public void afterSingletonsInstantiated() {
    models.languageModel();
  }

  @Override
  public Reply complete(String instructions, String input) {
    return models.languageModel().complete(instructions, input);
  }
}
