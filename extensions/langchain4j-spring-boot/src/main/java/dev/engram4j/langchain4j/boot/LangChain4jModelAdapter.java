package dev.engram4j.langchain4j.boot;

import dev.engram4j.boot.ModelAdapter;
import dev.engram4j.langchain4j.LangChain4jModels;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.LanguageModel;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.embedding.EmbeddingModel;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** The application's LangChain4j models as the memory's. */
final class LangChain4jModelAdapter implements ModelAdapter<ChatModel, EmbeddingModel> {
  /** What a model answers that does not tell its name. */
  private static final String NO_NAME = "unknown";

  @Override
  public Class<ChatModel> chatModelType() {
    return ChatModel.class;
  }

  @Override
  public LanguageModel languageModel(ChatModel model, @Nullable String name) {
    return name == null
        ? LangChain4jModels.languageModel(model)
        : LangChain4jModels.languageModel(model, name);
  }

  @Override
  public Class<EmbeddingModel> embeddingModelType() {
    return EmbeddingModel.class;
  }

  @Override
  public Embedder embedder(String id, EmbeddingModel model) {
    return LangChain4jModels.embedder(id, model);
  }

  @Override
  public String idOf(EmbeddingModel model) {
    String name = model.modelName();
    boolean isNamed = StringUtils.hasText(name) && !name.equals(NO_NAME);
    return (isNamed ? name : ClassUtils.getUserClass(model).getSimpleName())
        + "/"
        + model.dimension();
  }
}
