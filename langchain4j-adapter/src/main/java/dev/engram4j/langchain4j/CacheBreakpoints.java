package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.ChatRequestParameters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a history readable from Anthropic's prompt cache. An entry is written only at a breakpoint,
 * which is usually at the question. That holds the block, and no later turn sends it again, so the
 * history needs a breakpoint before it. An application that does not cache gets none.
 */
final class CacheBreakpoints {
  private static final String KEY = "cache_control";
  private static final String EPHEMERAL = "ephemeral";

  private CacheBreakpoints() {}

  /**
   * Returns a request with a breakpoint before the block, if it needs one.
   *
   * @param defaults the default parameters of the service's models
   */
  static ChatRequest beforeBlock(ChatRequest request, List<ChatRequestParameters> defaults) {
    List<ChatMessage> messages = new ArrayList<>(request.messages());
    int asked = SHAPE.lastQuestion(messages);
    int askedBefore = SHAPE.lastQuestion(messages.subList(0, Math.max(0, asked)));
    if (askedBefore < 0 || !Blocks.isIn((UserMessage) messages.get(asked))) {
      return request;
    }
    if (isMarked(messages.get(asked))) {
      // Moved, since a request may have only four. Older clients read it only on a user's message.
      messages.set(asked, marked(messages.get(asked), false));
      messages.set(askedBefore, marked(messages.get(askedBefore), true));
    } else if (messages.stream().noneMatch(CacheBreakpoints::isMarked)
        && (cachesAutomatically(request.parameters())
            || defaults.stream().anyMatch(CacheBreakpoints::cachesAutomatically))) {
      int last = messages.get(asked - 1) instanceof AiMessage ? asked - 1 : askedBefore;
      messages.set(last, marked(messages.get(last), true));
    } else {
      return request;
    }
    return request.toBuilder().messages(messages).build();
  }

  private static boolean cachesAutomatically(ChatRequestParameters parameters) {
    for (var method : parameters.getClass().getMethods()) {
      if (method.getName().equals("cacheAutomatically") && method.getParameterCount() == 0) {
        try {
          return Boolean.TRUE.equals(method.invoke(parameters));
        } catch (ReflectiveOperationException notAnthropics) {
          return false;
        }
      }
    }
    return false;
  }

  private static boolean isMarked(ChatMessage message) {
    return EPHEMERAL.equals(attributes(message).get(KEY));
  }

  private static ChatMessage marked(ChatMessage message, boolean isBreakpoint) {
    Map<String, Object> attributes = new HashMap<>(attributes(message));
    attributes.compute(KEY, (key, before) -> isBreakpoint ? EPHEMERAL : null);
    return message instanceof UserMessage user
        ? user.toBuilder().attributes(attributes).build()
        : Messages.copyOf((AiMessage) message).attributes(attributes).build();
  }

  private static Map<String, Object> attributes(ChatMessage message) {
    if (message instanceof UserMessage user) {
      return user.attributes();
    }
    return message instanceof AiMessage reply ? reply.attributes() : Map.of();
  }
}
