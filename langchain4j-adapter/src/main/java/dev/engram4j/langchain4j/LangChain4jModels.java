package dev.engram4j.langchain4j;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.engram4j.EngramException;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.Reranker;
import dev.engram4j.spi.chat.ChatText;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.TokenUsage;
import dev.langchain4j.model.scoring.ScoringModel;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The application's LangChain4j models, as {@link dev.engram4j.EngramBuilder} takes them. */
public final class LangChain4jModels {
  private LangChain4jModels() {}

  /**
   * Returns a model for {@link dev.engram4j.EngramBuilder#model}, which then takes notes, extracts
   * facts and writes summaries. Its calls pass through no service, and so are never remembered
   * themselves.
   */
  public static LanguageModel languageModel(ChatModel model) {
    return calling(model, null);
  }

  /**
   * Like {@link #languageModel(ChatModel)}, but asks the provider for another of its models, such
   * as a cheaper one. The chat model's other parameters stay.
   */
  public static LanguageModel languageModel(ChatModel model, String modelName) {
    return calling(model, requireNonNull(modelName, "modelName"));
  }

  private static LanguageModel calling(ChatModel model, @Nullable String modelName) {
    requireNonNull(model, "model");
    return (instructions, input) -> {
      ChatResponse response =
          model.chat(
              ChatRequest.builder()
                  .messages(SystemMessage.from(instructions), UserMessage.from(input))
                  .modelName(modelName)
                  .build());
      TokenUsage usage = requireNonNullElse(response.tokenUsage(), new TokenUsage());
      return LanguageModel.Reply.of(
          ChatText.withoutThoughts(requireNonNullElse(response.aiMessage().text(), "")),
          requireNonNullElse(usage.inputTokenCount(), 0),
          requireNonNullElse(usage.outputTokenCount(), 0));
    };
  }

  /**
   * Returns an embedder for {@link dev.engram4j.EngramBuilder#embedder}. Long text is embedded in
   * passages, since many models silently drop what is past their limit. If the server refuses a
   * batch, smaller ones are sent.
   *
   * @param id names the model and whatever else shapes its vectors, such as {@code
   *     "text-embedding-3-small/1536"}. The store keeps it and refuses an embedder with another.
   * @throws IllegalArgumentException if the id is blank or too long
   */
  public static Embedder embedder(String id, EmbeddingModel model) {
    requireNonNull(model, "model");
    Function<List<String>, List<float[]>> vectors = texts -> vectors(id, model, texts);
    return model.getClass().getName().startsWith("dev.langchain4j.model.embedding.onnx.")
        ? Embedder.inProcess(id, vectors)
        : Embedder.of(id, vectors);
  }

  /**
   * Returns a reranker for {@link dev.engram4j.EngramBuilder#reranker}, which has the model score a
   * recall's whole shortlist in one call.
   */
  public static Reranker reranker(ScoringModel model) {
    requireNonNull(model, "model");
    return (query, texts) ->
        model.scoreAll(texts.stream().map(TextSegment::from).toList(), query).content();
  }

  private static List<float[]> vectors(String id, EmbeddingModel model, List<String> texts) {
    List<TextSegment> segments = texts.stream().map(TextSegment::from).toList();
    try {
      return model.embedAll(segments).content().stream().map(found -> found.vector()).toList();
    } catch (NonRetriableException e) {
      throw EngramException.permanent("The embedding model " + id + " refused a request.", e);
    } catch (RuntimeException e) {
      throw EngramException.retryable("The embedding model " + id + " failed.", e);
    }
  }
}
