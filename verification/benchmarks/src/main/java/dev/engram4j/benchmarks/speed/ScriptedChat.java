package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A real LangChain4j service whose model answers at once. Thread-safe. */
final class ScriptedChat {
  /** What happened in one turn; times are in nanoseconds. */
  record Outcome(long beforeModel, long whole, List<ChatMessage> prompt) {}

  interface Assistant {
    String chat(@MemoryId MemoryScope scope, @UserMessage String message);
  }

  private static final int STOCK_WINDOW = 20;

  @SuppressWarnings("ThreadLocalUsage") // A run makes only a few chats.
  private final ThreadLocal<Call> current = new ThreadLocal<>();

  private final Assistant assistant;

  private ScriptedChat(UnaryOperator<AiServices<Assistant>> wiring) {
    ChatModel model =
        new ChatModel() {
          @Override
          public ChatResponse doChat(ChatRequest request) {
            Call call = current.get();
            call.modelReached = System.nanoTime();
            call.prompt = request.messages();
            if (call.answer == null) {
              throw new CancellationException();
            }
            return ChatResponse.builder().aiMessage(AiMessage.from(call.answer)).build();
          }
        };
    assistant = wiring.apply(AiServices.builder(Assistant.class).chatModel(model)).build();
  }

  static ScriptedChat with(Engram memory) {
    return new ScriptedChat(services -> LongTermMemory.of(memory).attach(services));
  }

  static ScriptedChat with(ContentRetriever retriever) {
    return new ScriptedChat(
        services ->
            services
                .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(STOCK_WINDOW))
                .contentRetriever(retriever));
  }

  Outcome turn(MemoryScope scope, Exchange exchange) {
    Call call = new Call(exchange.answer());
    current.set(call);
    long start = System.nanoTime();
    assistant.chat(scope, exchange.question());
    return new Outcome(call.modelReached - start, System.nanoTime() - start, call.prompt);
  }

  /** Breaks a turn off at the model, so that nothing is recorded. */
  Outcome untilModel(MemoryScope scope, String message) {
    Call call = new Call(null);
    current.set(call);
    long start = System.nanoTime();
    try {
      assistant.chat(scope, message);
      throw new IllegalStateException("The model was not called.");
    } catch (CancellationException atModel) {
      return new Outcome(call.modelReached - start, System.nanoTime() - start, call.prompt);
    }
  }

  private static final class Call {
    final @Nullable String answer;
    long modelReached;
    List<ChatMessage> prompt = List.of();

    Call(@Nullable String answer) {
      this.answer = answer;
    }
  }
}
