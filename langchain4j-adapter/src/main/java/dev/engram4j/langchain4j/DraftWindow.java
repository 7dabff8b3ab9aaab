package dev.engram4j.langchain4j;

import static dev.engram4j.langchain4j.CompactedMessages.SHAPE;

import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call's own copy of the window. Nothing is evicted from it, however long the call runs. */
final class DraftWindow {
  private final List<ChatMessage> messages;
  private final @Nullable ChatMessage storedSystem;
  private @Nullable UserMessage question;

  DraftWindow(List<WindowMessage> stored, int maxMessages) {
    messages =
        MessageCodec.decode(
            WindowRules.trim(Messages.finished(stored), maxMessages, WindowMessage::type));
    storedSystem = system();
  }

  private DraftWindow(DraftWindow original) {
    messages = original.messages();
    storedSystem = original.storedSystem;
    question = original.question;
  }

  List<ChatMessage> messages() {
    return new ArrayList<>(messages);
  }

  void add(ChatMessage message) {
    if (message instanceof SystemMessage) {
      messages.removeIf(SystemMessage.class::isInstance);
      messages.add(0, message);
      return;
    }
    if (message instanceof UserMessage user) {
      asked(user);
    }
    messages.add(message);
  }

  /** Names the call's question, unless it has one. */
  void asked(UserMessage message) {
    if (question == null) {
      question = message;
    }
  }

  void clear() {
    messages.clear();
  }

  /** Returns a copy without all that followed the question. */
  DraftWindow rewound() {
    DraftWindow copy = new DraftWindow(this);
    if (question != null) {
      copy.replies().clear();
    }
    return copy;
  }

  /** Returns what the call adds to the stored window, with the answer that the user was given. */
  List<ChatMessage> finishedTurn(@Nullable String answer) {
    List<ChatMessage> turn = new ArrayList<>();
    if (question == null) {
      return turn;
    }
    ChatMessage system = system();
    if (system != null && !system.equals(storedSystem)) {
      turn.add(system);
    }
    turn.add(question);
    turn.addAll(replies());
    int last = turn.size() - 1;
    if (answer != null
        && turn.get(last) instanceof AiMessage reply
        && !Objects.equals(reply.text(), answer)) {
      turn.set(last, AiMessage.from(answer));
    }
    return turn;
  }

  private List<ChatMessage> replies() {
    return messages.subList(SHAPE.lastQuestion(messages) + 1, messages.size());
  }

  private @Nullable ChatMessage system() {
    return messages.stream().filter(SystemMessage.class::isInstance).findFirst().orElse(null);
  }
}
