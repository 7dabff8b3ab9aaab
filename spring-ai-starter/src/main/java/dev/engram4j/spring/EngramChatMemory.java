package dev.engram4j.spring;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.Chat;
import dev.engram4j.spi.chat.Identity;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.Message;

/**
 * Durable windows for Spring AI's own memory advisors. Messages are kept with their tool calls,
 * media and metadata, and two writers to one conversation do not overwrite each other. Thread-safe.
 *
 * <p>Each owner has a window of their own for a conversation id, whether a memory advisor or {@link
 * EngramAdvisor} supplies it. Outside a call, an id leads to the window of whoever is signed in, or
 * else of the only owner who has used it. The methods that take a scope reach any window.
 *
 * <p>Clearing leaves a user's long-term memory, and erases a conversation that named no user.
 *
 * <p>Reading and adding by conversation id are parts of a chat, which goes on if the store is down
 * unless turns are set to fail. The other methods then throw {@link dev.engram4j.EngramException}.
 */
public final class EngramChatMemory implements ChatMemory {
  private final Chat chat;
  private final ConversationScopes scopes;
  private final int windowSize;

  EngramChatMemory(ConversationScopes scopes, int windowSize) {
    this.chat = scopes.chat();
    this.scopes = scopes;
    this.windowSize = WindowLimit.defaults().messages(windowSize).messages();
  }

  /**
   * Returns a chat memory that keeps about {@code windowSize} messages, in whole turns.
   *
   * @throws IllegalArgumentException if the size is negative
   */
  public static EngramChatMemory of(Engram memory, int windowSize) {
    return new EngramChatMemory(
        new ConversationScopes(Chat.of(memory), new Identity(EngramAdvisor.ADVICE), null, false),
        windowSize);
  }

  @Override
  public void add(String conversationId, List<Message> messages) {
    Optional<MemoryScope> scope = scopes.windowInChat(conversationId);
    if (scope.isPresent() && !messages.isEmpty()) {
      chat.appendToWindow(scope.get(), MessageCodec.encode(messages), windowSize);
    }
  }

  @Override
  public List<Message> get(String conversationId) {
    List<WindowMessage> window =
        scopes.windowInChat(conversationId).map(chat::readWindow).orElseGet(List::of);
    return fit(
        window.isEmpty()
            ? chat.byDeadline(() -> scopes.claim(conversationId)).orElse(window)
            : window);
  }

  /** Returns the window of a scope's conversation. */
  public List<Message> get(MemoryScope conversation) {
    List<WindowMessage> window = chat.windows().read(conversation);
    return fit(window.isEmpty() ? chat.windows().read(WindowKey.placeOf(conversation)) : window);
  }

  @Override
  public void clear(String conversationId) {
    scopes.clear(conversationId);
  }

  /** Clears a scope's conversation. */
  public void clear(MemoryScope conversation) {
    Stream.of(conversation, WindowKey.placeOf(conversation))
        .distinct()
        .forEach(chat.windows()::clear);
  }

  /** Leaves out broken tool exchanges, but no user's message: several may be meant to follow. */
  private static List<Message> fit(List<WindowMessage> stored) {
    Set<WindowMessage> sound = Collections.newSetFromMap(new IdentityHashMap<>());
    sound.addAll(WindowRules.repair(stored));
    return MessageCodec.decode(
        WindowRules.trim(stored, Integer.MAX_VALUE, WindowMessage::type).stream()
            .filter(message -> message.type() == WindowMessage.Type.USER || sound.contains(message))
            .toList());
  }
}
