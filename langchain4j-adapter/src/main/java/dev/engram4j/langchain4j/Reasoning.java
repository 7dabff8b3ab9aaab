package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import dev.engram4j.spi.chat.ChatText;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Takes a model's reasoning out of messages, by the marks that LangChain4j's clients leave. */
final class Reasoning {
  /** The attributes of signed thinking. Anthropic's client and Gemini's both use the first. */
  private static final Set<String> SIGNED = Set.of("thinking_signature", "redacted_thinking");

  /** How the ids of Claude's tool calls start, on Bedrock and Vertex AI too. */
  private static final String CLAUDE_CALL = "toolu";

  private Reasoning() {}

  /**
   * Returns a message without think tags and without thinking that is bound to its prefix. What a
   * provider needs back whatever precedes it stays: the signature of Gemini's tool call, and
   * DeepSeek's thinking, which is not signed.
   */
  static ChatMessage removeFrom(ChatMessage message) {
    if (!(message instanceof AiMessage reply)) {
      return message;
    }
    String speech = reply.text() == null ? null : ChatText.withoutThoughts(reply.text());
    if (!isBound(reply)) {
      return Objects.equals(speech, reply.text())
          ? reply
          : Messages.copyOf(reply).text(speech).build();
    }
    Map<String, Object> attributes = new HashMap<>(reply.attributes());
    attributes.keySet().removeAll(SIGNED);
    return Messages.copyOf(reply).text(speech).thinking(null).attributes(attributes).build();
  }

  /** Returns a window in which only a turn that is still open has such reasoning. */
  static List<ChatMessage> removeFromFinishedTurns(List<ChatMessage> window) {
    boolean isOpen = !window.isEmpty() && !Messages.isAnswer(window.get(window.size() - 1));
    int end = isOpen ? Math.max(0, SHAPE.lastQuestion(window)) : window.size();
    List<ChatMessage> kept = new ArrayList<>(window);
    kept.subList(0, end).replaceAll(Reasoning::removeFrom);
    return kept;
  }

  private static boolean isBound(AiMessage reply) {
    return !Collections.disjoint(reply.attributes().keySet(), SIGNED)
        && reply.toolExecutionRequests().stream()
            .allMatch(call -> call.id() != null && call.id().startsWith(CLAUDE_CALL));
  }
}
