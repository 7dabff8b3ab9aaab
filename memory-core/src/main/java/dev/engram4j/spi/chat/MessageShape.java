package dev.engram4j.spi.chat;

import java.util.List;

/**
 * How the memory reads and changes one framework's messages when it fits them into a request. An
 * adapter implements this. It is called on any thread, and must not block.
 *
 * @param <T> the framework's message
 */
public interface MessageShape<T> {
  /** Returns who sent a message. */
  WindowMessage.Type type(T message);

  /** Returns all that cannot be shortened: the words, and the names and arguments of tool calls. */
  String text(T message);

  /** Returns the names of the tools that a message calls. */
  List<String> calledTools(T message);

  /** Returns the text of each tool result in a message. */
  List<String> results(T message);

  /** Returns a copy of a tool's message with these texts, one for each of its results. */
  T withResults(T message, List<String> results);

  /** Returns the index of the user's last message, or -1 if there is none. */
  default int lastQuestion(List<T> messages) {
    return messages.stream().map(this::type).toList().lastIndexOf(WindowMessage.Type.USER);
  }

  /** Returns the text of the user's last message, after any of theirs that come just before it. */
  default String lastWords(List<T> messages) {
    int end = lastQuestion(messages) + 1;
    int start = end;
    while (start > 0 && type(messages.get(start - 1)) == WindowMessage.Type.USER) {
      start--;
    }
    return String.join("\n", messages.subList(start, end).stream().map(this::text).toList());
  }
}
