package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.EngramException;
import dev.engram4j.boot.ModelAdapter;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.LanguageModel;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.metadata.Usage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** The application's Spring AI models as the memory's. */
final class SpringAiModels implements ModelAdapter<ChatModel, EmbeddingModel> {
  @Override
  public Class<ChatModel> chatModelType() {
    return ChatModel.class;
  }

  /** The model is called directly, past every advisor. */
  @Override
  public LanguageModel languageModel(ChatModel model, @Nullable String name) {
    ChatOptions options = name == null ? null : SpringAiCompat.optionsNaming(name, model);
    return (instructions, input) -> {
      List<Message> messages = List.of(new SystemMessage(instructions), new UserMessage(input));
      ChatResponse response = model.call(new Prompt(messages, options));
      Usage usage = response.getMetadata().getUsage();
      return LanguageModel.Reply.of(
          Answers.of(response).map(Answers::text).orElse(""),
          requireNonNullElse(usage.getPromptTokens(), 0),
          requireNonNullElse(usage.getCompletionTokens(), 0));
    };
  }

  @Override
  public Class<EmbeddingModel> embeddingModelType() {
    return EmbeddingModel.class;
  }

  @Override
  public Embedder embedder(String id, EmbeddingModel model) {
    Function<List<String>, List<float[]>> vectors =
        passages -> {
          try {
            return model.embed(passages);
          } catch (RuntimeException e) {
            throw EngramException.retryable("The embedding model " + id + " failed.", e);
          }
        };
    return model.getClass().getName().startsWith("org.springframework.ai.transformers.")
        ? Embedder.inProcess(id, vectors)
        : Embedder.of(id, vectors);
  }

  /** Asks for one vector, since only a response tells which model answered. */
  @Override
  public String idOf(EmbeddingModel model) {
    EmbeddingResponse probe = model.embedForResponse(List.of("engram4j"));
    String name = probe.getMetadata().getModel();
    return (StringUtils.hasText(name) ? name : ClassUtils.getUserClass(model).getSimpleName())
        + "/"
        + probe.getResult().getOutput().length;
  }
}
