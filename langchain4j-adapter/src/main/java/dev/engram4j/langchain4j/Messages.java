package dev.engram4j.langchain4j;

import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.Content;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Small questions about messages and lists of them. */
final class Messages {
  private Messages() {}

  static String text(UserMessage message) {
    return text(message.contents());
  }

  static String text(List<Content> contents) {
    return contents.stream()
        .filter(TextContent.class::isInstance)
        .map(content -> ((TextContent) content).text())
        .collect(Collectors.joining("\n"));
  }

  /** Returns what users and the model said, in order, so that the block need not repeat it. */
  static Set<String> texts(List<ChatMessage> messages) {
    Set<String> texts = new LinkedHashSet<>();
    for (ChatMessage message : messages) {
      if (message instanceof UserMessage user) {
        texts.add(Blocks.ownWords(text(user)));
      } else if (message instanceof AiMessage reply && reply.text() != null) {
        texts.add(reply.text());
      }
    }
    return texts;
  }

  /** Stands in for {@code toBuilder}, which the oldest supported LangChain4j lacks. */
  static AiMessage.Builder copyOf(AiMessage reply) {
    return AiMessage.builder()
        .text(reply.text())
        .thinking(reply.thinking())
        .toolExecutionRequests(reply.toolExecutionRequests())
        .attributes(reply.attributes());
  }

  static boolean isAnswer(ChatMessage message) {
    return message instanceof AiMessage reply && !reply.hasToolExecutionRequests();
  }

  static Optional<UserMessage> lastQuestion(List<ChatMessage> messages) {
    int index = CompactedMessages.SHAPE.lastQuestion(messages);
    return index < 0 ? Optional.empty() : Optional.of((UserMessage) messages.get(index));
  }

  /**
   * Drops an unanswered question or tool call from a window's end, so that a new one can follow.
   */
  static List<WindowMessage> finished(List<WindowMessage> window) {
    List<WindowMessage> asked = new ArrayList<>(window);
    asked.add(WindowMessage.of(WindowMessage.Type.USER, ""));
    List<WindowMessage> repaired = WindowRules.repair(asked);
    return repaired.subList(0, repaired.size() - 1);
  }
}
