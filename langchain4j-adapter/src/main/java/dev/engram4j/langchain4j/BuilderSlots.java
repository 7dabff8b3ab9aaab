package dev.engram4j.langchain4j;

import dev.engram4j.spi.chat.WindowLimit;
import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import dev.langchain4j.service.AiServiceContext;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.memory.ChatMemoryService;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads what the application has already set on an {@code AiServices} builder. The builder has only
 * setters, which silently replace the earlier value, so its protected {@code context} field is read
 * by reflection. If that is denied, the setters alone still give a working service.
 */
final class BuilderSlots {
  private static final Logger log = LoggerFactory.getLogger(LongTermMemory.class);

  private final AiServices<?> builder;
  private final @Nullable AiServiceContext context;

  BuilderSlots(AiServices<?> builder) {
    this.builder = builder;
    this.context = contextOf(builder);
  }

  boolean hasChatMemory() {
    return context != null && context.hasChatMemory();
  }

  BiFunction<ChatRequest, Object, ChatRequest> transformer() {
    return context == null ? (request, memoryId) -> request : context.chatRequestTransformer;
  }

  /** Returns the default parameters of the models that have been set by now. */
  List<ChatRequestParameters> modelDefaults() {
    List<ChatRequestParameters> defaults = new ArrayList<>();
    if (context != null && context.chatModel != null) {
      defaults.add(context.chatModel.defaultRequestParameters());
    }
    if (context != null && context.streamingChatModel != null) {
      defaults.add(context.streamingChatModel.defaultRequestParameters());
    }
    return defaults;
  }

  /** Supplies windows without the map in which LangChain4j keeps one for every id, for ever. */
  void statelessChatMemories(WindowStore store, WindowLimit limit) {
    ChatMemoryProvider inCalls =
        memoryId ->
            new InvocationWindow(new StoredWindow(memoryId, store, limit, false), context != null);
    if (context == null) {
      builder.chatMemoryProvider(inCalls);
      return;
    }
    context.chatMemoryService =
        new ChatMemoryService(inCalls) {
          @Override
          public ChatMemory getOrCreateChatMemory(Object memoryId) {
            return inCalls.get(memoryId);
          }

          @Override
          public ChatMemory getChatMemory(Object memoryId) {
            return store.reach(memoryId, limit);
          }

          @Override
          public ChatMemory evictChatMemory(Object memoryId) {
            store.evict(memoryId);
            return new StoredWindow(memoryId, store, limit, false);
          }
        };
  }

  @Nullable Class<?> service() {
    return context == null ? null : context.aiServiceClass;
  }

  boolean hasInputGuardrails(Method method) {
    return context == null || context.guardrailService().hasInputGuardrails(method);
  }

  /**
   * Puts a transformer back if another has been set since, which is handed to {@code displaced}.
   */
  synchronized void keep(
      BiFunction<ChatRequest, Object, ChatRequest> ours,
      Consumer<BiFunction<ChatRequest, Object, ChatRequest>> displaced) {
    if (context != null && !ours.equals(context.chatRequestTransformer)) {
      displaced.accept(context.chatRequestTransformer);
      context.chatRequestTransformer = ours;
    }
  }

  /** Call this as a call starts, since the builder may be given its model after {@code attach}. */
  synchronized void watchStreams() {
    if (context != null && context.streamingChatModel != null) {
      context.streamingChatModel = StoppedStreams.watch(context.streamingChatModel);
    }
  }

  /** Lets a failed write fail the call; by default LangChain4j swallows what listeners throw. */
  void propagateListenerFailures() {
    if (context != null) {
      context.eventListenerRegistrar.shouldThrowExceptionOnEventError(true);
    }
  }

  private static @Nullable AiServiceContext contextOf(AiServices<?> builder) {
    try {
      Field field = AiServices.class.getDeclaredField("context");
      field.setAccessible(true);
      return (AiServiceContext) field.get(builder);
    } catch (ReflectiveOperationException | RuntimeException e) {
      log.warn(
          "The builder cannot be read, so a chat memory or request transformer set before attach is"
              + " replaced. Pass them to LongTermMemory instead.",
          e);
      return null;
    }
  }
}
