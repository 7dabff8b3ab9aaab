package dev.engram4j.langchain4j;

import dev.engram4j.spi.chat.WindowMessage;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ChatMessageDeserializer;
import dev.langchain4j.data.message.ChatMessageSerializer;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Translates messages to and from a window. Whatever is more than plain text is kept in
 * LangChain4j's own JSON, so that fields added by later versions survive too.
 */
final class MessageCodec {
  /** Tells our details from those of another adapter on the same store. Stored: never change it. */
  private static final String MARK = "langchain4j:";

  private MessageCodec() {}

  /** Returns messages as a window keeps them: within its limit, and with no needless reasoning. */
  static List<WindowMessage> encode(List<ChatMessage> messages) {
    return Reasoning.removeFromFinishedTurns(messages).stream()
        .map(message -> encode(message).withinLimit(most -> encode(Oversize.shrink(message, most))))
        .toList();
  }

  /** Of another adapter's messages, only the text of questions and answers carries over. */
  static List<ChatMessage> decode(List<WindowMessage> window) {
    List<ChatMessage> messages = new ArrayList<>();
    for (WindowMessage message : window) {
      String detail = message.detail();
      if (detail != null && detail.startsWith(MARK)) {
        messages.add(ChatMessageDeserializer.messageFromJson(detail.substring(MARK.length())));
      } else if (message.callIds().isEmpty()) {
        plain(message.type(), message.text()).ifPresent(messages::add);
      }
    }
    // A stored window may hold the reasoning of all its turns.
    return Reasoning.removeFromFinishedTurns(messages);
  }

  static WindowMessage.Type typeOf(ChatMessage message) {
    if (message instanceof SystemMessage) {
      return WindowMessage.Type.SYSTEM;
    } else if (message instanceof UserMessage) {
      return WindowMessage.Type.USER;
    }
    return message instanceof ToolExecutionResultMessage
        ? WindowMessage.Type.TOOL
        : WindowMessage.Type.ASSISTANT;
  }

  private static WindowMessage encode(ChatMessage message) {
    WindowMessage.Type type = typeOf(message);
    String text = textOf(message);
    boolean isPlain = plain(type, text).filter(message::equals).isPresent();
    return WindowMessage.of(
        type,
        text,
        callIds(message),
        isPlain ? null : MARK + ChatMessageSerializer.messageToJson(message));
  }

  private static Optional<ChatMessage> plain(WindowMessage.Type type, @Nullable String text) {
    if (text == null || text.isBlank() || text.trim().isEmpty()) {
      return Optional.empty();
    }
    return switch (type) {
      case SYSTEM -> Optional.of(SystemMessage.from(text));
      case USER -> Optional.of(UserMessage.from(text));
      case ASSISTANT -> Optional.of(AiMessage.from(text));
      case TOOL -> Optional.empty();
    };
  }

  private static @Nullable String textOf(ChatMessage message) {
    if (message instanceof SystemMessage system) {
      return system.text();
    } else if (message instanceof UserMessage user) {
      return Messages.text(user);
    }
    return message instanceof AiMessage reply ? reply.text() : null;
  }

  /** Some providers give calls no ids; their results then pair up by number alone. */
  private static List<String> callIds(ChatMessage message) {
    if (message instanceof ToolExecutionResultMessage result) {
      return List.of(Objects.toString(result.id(), ""));
    }
    List<ToolExecutionRequest> calls =
        message instanceof AiMessage reply ? reply.toolExecutionRequests() : List.of();
    return calls.stream().map(call -> Objects.toString(call.id(), "")).toList();
  }
}
