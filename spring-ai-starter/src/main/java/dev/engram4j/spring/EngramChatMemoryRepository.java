package dev.engram4j.spring;

import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.Windows;
import java.util.List;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.messages.Message;

/**
 * Whole windows, exactly as they were saved, for an application that builds its own {@code
 * ChatMemory}. A failed read is always thrown: were it passed off as an empty window, the save that
 * follows would wipe the real one.
 */
record EngramChatMemoryRepository(Windows windows, ConversationScopes scopes)
    implements ChatMemoryRepository {
  @Override
  public List<String> findConversationIds() {
    return windows.all().stream()
        .filter(WindowKey::isOurs)
        .flatMap(scope -> scope.conversation().stream())
        .distinct()
        .sorted()
        .toList();
  }

  @Override
  public List<Message> findByConversationId(String conversationId) {
    List<WindowMessage> window =
        scopes.windowOf(conversationId).map(windows::read).orElseGet(List::of);
    return MessageCodec.decode(window.isEmpty() ? scopes.claim(conversationId) : window);
  }

  @Override
  public void saveAll(String conversationId, List<Message> messages) {
    scopes
        .windowOf(conversationId)
        .ifPresent(
            scope -> {
              windows.listById(scope);
              windows.replace(scope, MessageCodec.encode(messages));
            });
  }

  @Override
  public void deleteByConversationId(String conversationId) {
    scopes.clear(conversationId);
  }
}
