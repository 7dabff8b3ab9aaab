package dev.engram4j.spring;

import com.google.genai.Client;
import com.google.genai.types.HttpOptions;
import dev.engram4j.stubs.NotesScript;
import java.time.Duration;
import org.springframework.ai.anthropic.AnthropicChatModel;
import org.springframework.ai.anthropic.AnthropicChatOptions;
import org.springframework.ai.anthropic.api.AnthropicApi;
import org.springframework.ai.anthropic.api.AnthropicCacheOptions;
import org.springframework.ai.anthropic.api.AnthropicCacheStrategy;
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
import org.springframework.ai.openai.api.OpenAiApi;
import org.springframework.http.client.SimpleClientHttpRequestFactory;
import org.springframework.retry.support.RetryTemplate;
import org.springframework.web.client.RestClient;

/** Spring AI 1's real clients, each for the stub at a URL. The newer line has a class like it. */
final class Clients {
  private static final String KEY = "none";
  private static final String MODEL = "stub";

  private Clients() {}

  static ChatModel anthropic(String url, boolean cachesHistory, boolean hasThinkingBudget) {
    var options = AnthropicChatOptions.builder().model(MODEL).maxTokens(2_048);
    if (cachesHistory) {
      options.cacheOptions(
          AnthropicCacheOptions.builder()
              .strategy(AnthropicCacheStrategy.CONVERSATION_HISTORY)
              .build());
    }
    if (hasThinkingBudget) {
      options.thinking(AnthropicApi.ThinkingType.ENABLED, 1_024);
    }
    return AnthropicChatModel.builder()
        .anthropicApi(AnthropicApi.builder().baseUrl(url).apiKey(KEY).build())
        .defaultOptions(options.build())
        .build();
  }

  /** Asks for no thoughts, since this client passes them on as speech, with no mark. */
  static ChatModel gemini(String url) {
    HttpOptions stub = HttpOptions.builder().baseUrl(url).build();
    return GoogleGenAiChatModel.builder()
        .genAiClient(Client.builder().vertexAI(false).apiKey(KEY).httpOptions(stub).build())
        .defaultOptions(GoogleGenAiChatOptions.builder().model(MODEL).build())
        .build();
  }

  static ChatModel ollama(String url, boolean thinks) {
    var options = OllamaChatOptions.builder().model(MODEL);
    return OllamaChatModel.builder()
        .ollamaApi(OllamaApi.builder().baseUrl(url).build())
        .defaultOptions((thinks ? options.enableThinking() : options).build())
        .build();
  }

  static ChatModel openAi(String url) {
    return OpenAiChatModel.builder()
        .openAiApi(openAiApi(url))
        .defaultOptions(OpenAiChatOptions.builder().model(MODEL).build())
        .build();
  }

  /** Returns the client that {@link NotesScript} describes. */
  static ChatModel openAiForNotes(String url, Duration timeout) {
    var http = new SimpleClientHttpRequestFactory();
    http.setReadTimeout(timeout);
    RestClient.Builder rest = RestClient.builder().requestFactory(http);
    return OpenAiChatModel.builder()
        .openAiApi(OpenAiApi.builder().baseUrl(url).apiKey(KEY).restClientBuilder(rest).build())
        .defaultOptions(
            OpenAiChatOptions.builder()
                .model(NotesScript.CHAT_MODEL)
                .temperature(NotesScript.TEMPERATURE)
                .build())
        .retryTemplate(RetryTemplate.builder().maxAttempts(1).build())
        .build();
  }

  static EmbeddingModel embeddings(String url) {
    return new OpenAiEmbeddingModel(openAiApi(url));
  }

  private static OpenAiApi openAiApi(String url) {
    return OpenAiApi.builder().baseUrl(url).apiKey(KEY).build();
  }
}
