package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.advisor.api.Advisor;
import org.springframework.ai.chat.client.advisor.api.BaseChatMemoryAdvisor;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.DefaultChatOptions;
import org.springframework.ai.content.Media;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.util.ClassUtils;

/**
 * All that differs between Spring AI 1.1 and 2.0. It is reached by reflection, so that one jar
 * links against both.
 */
final class SpringAiCompat {
  /** Whether this is 1.1, where tools run inside the model and options have setters. */
  static final boolean MODEL_RUNS_TOOLS =
      ClassUtils.hasMethod(ToolCallingChatOptions.class, "getInternalToolExecutionEnabled");

  private static final String MEMORY_ADVISOR = Advisor.class.getPackageName() + ".MemoryAdvisor";

  private SpringAiCompat() {}

  /** Returns whether an advisor supplies a history of its own. */
  static boolean isMemoryAdvisor(Advisor advisor) {
    return advisor instanceof BaseChatMemoryAdvisor
        || ClassUtils.getAllInterfacesAsSet(advisor).stream()
            .anyMatch(type -> type.getName().equals(MEMORY_ADVISOR));
  }

  static List<ToolCallback> toolsOf(ToolCallingChatOptions options) {
    return requireNonNullElse(options.getToolCallbacks(), List.of());
  }

  /** Returns whether options name tools that are looked up later, as only 1.1 allows. */
  static boolean namesTools(ToolCallingChatOptions options) {
    return MODEL_RUNS_TOOLS
        && Reflect.find(options, "getToolNames") instanceof Set<?> names
        && !names.isEmpty();
  }

  /** Returns options with more tools, unless they are those of a model that takes none. */
  static @Nullable ChatOptions withTools(@Nullable ChatOptions options, List<ToolCallback> more) {
    if (more.isEmpty()) {
      return options;
    }
    if (options instanceof ToolCallingChatOptions tools) {
      return copy(tools, Stream.concat(toolsOf(tools).stream(), more.stream()).toList(), null);
    }
    if (options != null && !(options instanceof DefaultChatOptions)) {
      return options;
    }
    ChatOptions plain = options == null ? ChatOptions.builder().build() : options;
    return ToolCallingChatOptions.builder()
        .model(plain.getModel())
        .frequencyPenalty(plain.getFrequencyPenalty())
        .maxTokens(plain.getMaxTokens())
        .presencePenalty(plain.getPresencePenalty())
        .stopSequences(plain.getStopSequences())
        .temperature(plain.getTemperature())
        .topK(plain.getTopK())
        .topP(plain.getTopP())
        .toolCallbacks(more)
        .build();
  }

  /**
   * Returns a copy of options with other tools.
   *
   * @param context the tools' context in place of the present one; for 1.1 only
   */
  static ChatOptions copy(
      ToolCallingChatOptions options,
      List<ToolCallback> tools,
      @Nullable Map<String, Object> context) {
    if (!MODEL_RUNS_TOOLS) {
      Object builder = Reflect.call(ToolCallingChatOptions.class, options, "mutate");
      Reflect.set(
          ToolCallingChatOptions.Builder.class, builder, "toolCallbacks", List.class, tools);
      return (ChatOptions) Reflect.call(ChatOptions.Builder.class, builder, "build");
    }
    ChatOptions copy = (ChatOptions) Reflect.call(ChatOptions.class, options, "copy");
    Reflect.set(ToolCallingChatOptions.class, copy, "setToolCallbacks", List.class, tools);
    if (context != null) {
      Reflect.set(ToolCallingChatOptions.class, copy, "setToolContext", Map.class, context);
    }
    return copy;
  }

  /**
   * Returns the options of a call that differs from a chat model's own only in the model's name. In
   * 1.1 the chat model merges a call's options with its own; from 2.0 they replace them.
   */
  static ChatOptions optionsNaming(String name, ChatModel model) {
    if (MODEL_RUNS_TOOLS) {
      return ChatOptions.builder().model(name).build();
    }
    Object own = Reflect.call(ChatModel.class, model, "getOptions");
    Object builder = Reflect.call(ChatOptions.class, own, "mutate");
    Reflect.set(ChatOptions.Builder.class, builder, "model", String.class, name);
    return (ChatOptions) Reflect.call(ChatOptions.Builder.class, builder, "build");
  }

  /** Sets a medium's data, for which 1.1 has one method and 2.0 one for each type. */
  static Media.Builder withData(Media.Builder media, Object data) {
    Class<?> type = MODEL_RUNS_TOOLS ? Object.class : data.getClass();
    Reflect.set(Media.Builder.class, media, "data", type, data);
    return media;
  }
}
