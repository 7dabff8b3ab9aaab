package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;

/**
 * DeepSeek refuses a request with tools unless earlier replies bring their reasoning back, and its
 * client reads that only from its own message class. The client is optional, hence the reflection.
 */
final class DeepSeekMessages {
  private static final String PACKAGE = "org.springframework.ai.deepseek";
  private static final String TYPE = PACKAGE + ".DeepSeekAssistantMessage";
  private static final String BUILDER = TYPE + "$Builder";

  /** Not the thread's: a pooled one may still have that of a web application that has stopped. */
  private static final ClassLoader LOADER = AssistantMessage.class.getClassLoader();

  private DeepSeekMessages() {}

  /** Returns the reasoning of a DeepSeek message; null for any other. */
  static @Nullable String reasoningOf(Message message) {
    return message.getClass().getName().equals(TYPE)
        ? (String) Reflect.find(message, "getReasoningContent")
        : null;
  }

  /** Returns a message as DeepSeek's, if there is reasoning and the application has that client. */
  static AssistantMessage withReasoning(AssistantMessage message, @Nullable String reasoning) {
    if (reasoning == null || !ClassUtils.isPresent(BUILDER, LOADER)) {
      return message;
    }
    Class<?> type = ClassUtils.resolveClassName(BUILDER, LOADER);
    Object builder = BeanUtils.instantiateClass(type);
    Reflect.set(type, builder, "properties", Map.class, message.getMetadata());
    if (!addParts(builder, message)) {
      Reflect.set(type, builder, "content", String.class, message.getText());
      Reflect.set(type, builder, "toolCalls", List.class, message.getToolCalls());
      Reflect.set(type, builder, "media", List.class, message.getMedia());
    }
    // A class that reads its reasoning from the parts must not be given it twice.
    AssistantMessage built = (AssistantMessage) Reflect.call(type, builder, "build");
    if (reasoning.equals(reasoningOf(built))) {
      return built;
    }
    Reflect.set(type, builder, "reasoningContent", String.class, reasoning);
    return (AssistantMessage) Reflect.call(type, builder, "build");
  }

  /**
   * Returns a message as a request with these options needs it. For DeepSeek, a reply without
   * reasoning gets a stand-in: a window may hold none, and another model may have replied.
   */
  static Message completed(Message message, @Nullable ChatOptions options) {
    return options != null
            && options.getClass().getPackageName().equals(PACKAGE)
            && message instanceof AssistantMessage reply
            && !reply.getClass().getName().equals(TYPE)
        ? withReasoning(reply, thoughtsOf(reply))
        : message;
  }

  private static String thoughtsOf(AssistantMessage reply) {
    String thoughts =
        Part.all(Messages.parts(reply), Part.Thought.class).stream()
            .map(thought -> requireNonNullElse(thought.text(), ""))
            .collect(Collectors.joining());
    return thoughts.isEmpty() ? "[Not kept]" : thoughts;
  }

  /** Returns false if there is no need, or if this client's message class predates parts. */
  private static boolean addParts(Object builder, AssistantMessage message) {
    if (Messages.isFlat(message)
        || !ClassUtils.hasMethod(builder.getClass(), "parts", List.class)) {
      return false;
    }
    try {
      NativeParts.addTo(builder, Messages.parts(message));
      return true;
    } catch (UnsupportedOperationException predatesParts) {
      return false;
    }
  }
}
