package dev.engram4j.internal.chat;

import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.List;

/**
 * As much of a request's message as {@link Compaction} looks at.
 *
 * @param text all that cannot be shortened: the words, and the names and arguments of tool calls
 * @param calledTools the names of the tools that it calls
 * @param results the text of each tool result in it
 */
record PromptMessage(
    WindowMessage.Type type, String text, List<String> calledTools, List<String> results) {

  /** Returns a message that neither calls a tool nor answers a call. */
  static PromptMessage of(WindowMessage.Type type, String text) {
    return new PromptMessage(type, text, List.of(), List.of());
  }

  static <T> PromptMessage of(T message, MessageShape<T> shape) {
    return new PromptMessage(
        shape.type(message),
        shape.text(message),
        shape.calledTools(message),
        shape.results(message));
  }

  PromptMessage withResults(List<String> changed) {
    return new PromptMessage(type, text, calledTools, changed);
  }

  /** Returns whether it belongs to a round: a model's tool calls and their results. */
  boolean isOfRound() {
    return type == WindowMessage.Type.TOOL || !calledTools.isEmpty();
  }
}
