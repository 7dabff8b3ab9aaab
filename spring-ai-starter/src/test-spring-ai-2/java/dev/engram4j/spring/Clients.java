package dev.engram4j.spring;

import com.google.genai.Client;
import com.google.genai.types.HttpOptions;
import dev.engram4j.stubs.NotesScript;
import java.time.Duration;
import org.springframework.ai.anthropic.AnthropicCacheOptions;
import org.springframework.ai.anthropic.AnthropicCacheStrategy;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.google.genai.GoogleGenAiChatModel;
import org.springframework.ai.google.genai.GoogleGenAiChatOptions;
import org.springframework.ai.ollama.OllamaChatModel;
import org.springframework.ai.ollama.api.OllamaApi;
import org.springframework.ai.ollama.api.OllamaChatOptions;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.ai.openai.OpenAiEmbeddingModel;
import org.springframework.ai.openai.OpenAiEmbeddingOptions;

/** Spring AI 2's real clients, each for the stub at a URL. The older line has a class like it. */
final class Clients {
  private static final String KEY = "none";
  private static final String MODEL = "stub";

  private Clients() {}

  static ChatModel anthropic(String url, boolean cachesHistory, boolean hasThinkingBudget) {
    var options = AnthropicChatOptions.builder().baseUrl(url).apiKey(KEY).model(MODEL);
    if (cachesHistory) {
      options.cacheOptions(
          AnthropicCacheOptions.builder()
              .strategy(AnthropicCacheStrategy.CONVERSATION_HISTORY)
              .build());
    }
    if (hasThinkingBudget) {
      options.thinkingEnabled(1_024);
    }
    return AnthropicChatModel.builder().options(options.build()).build();
  }

  static ChatModel gemini(String url) {
    HttpOptions stub = HttpOptions.builder().baseUrl(url).build();
    return GoogleGenAiChatModel.builder()
        .genAiClient(Client.builder().vertexAI(false).apiKey(KEY).httpOptions(stub).build())
        .options(GoogleGenAiChatOptions.builder().model(MODEL).includeThoughts(true).build())
        .build();
  }

  static ChatModel ollama(String url, boolean thinks) {
    var options = OllamaChatOptions.builder().model(MODEL);
    return OllamaChatModel.builder()
        .ollamaApi(OllamaApi.builder().baseUrl(url).build())
        .options((thinks ? options.enableThinking() : options).build())
        .build();
  }

  static ChatModel openAi(String url) {
    return OpenAiChatModel.builder()
        .options(OpenAiChatOptions.builder().baseUrl(url).apiKey(KEY).model(MODEL).build())
        .build();
  }

  /** Returns the client that {@link NotesScript} describes. */
  static ChatModel openAiForNotes(String url, Duration timeout) {
    var options =
        OpenAiChatOptions.builder()
            .baseUrl(url)
            .apiKey(KEY)
            .model(NotesScript.CHAT_MODEL)
            .temperature(NotesScript.TEMPERATURE)
            .timeout(timeout)
            .maxRetries(0);
    return OpenAiChatModel.builder().options(options.build()).build();
  }

  static EmbeddingModel embeddings(String url) {
    return OpenAiEmbeddingModel.builder()
        .options(OpenAiEmbeddingOptions.builder().baseUrl(url).apiKey(KEY).model(MODEL).build())
        .build();
  }
}
