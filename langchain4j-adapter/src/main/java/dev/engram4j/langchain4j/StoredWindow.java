package dev.engram4j.langchain4j;

import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.WindowLimit;
import dev.engram4j.spi.chat.WindowRules;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.memory.ChatMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * A window on a store that evicts whole turns, so that no size of it makes an invalid prompt.
 *
 * @param isPrompt whether a service sends what it reads here, which is then fitted to the limit
 */
record StoredWindow(Object id, WindowStore store, WindowLimit limit, boolean isPrompt)
    implements ChatMemory {
  @Override
  public List<ChatMessage> messages() {
    return fitting().apply(store.getMessages(id));
  }

  @Override
  public void add(ChatMessage message) {
    store.updateMessages(id, joined(store.getMessages(id), List.of(message)));
  }

  @Override
  public void set(Iterable<ChatMessage> messages) {
    store.updateMessages(id, joined(List.of(), messages));
  }

  @Override
  public void clear() {
    store.deleteMessages(id);
  }

  @Override
  public CompletableFuture<List<ChatMessage>> messagesAsync() {
    return store.getMessagesAsync(id).thenApply(fitting());
  }

  @Override
  public CompletableFuture<Void> addAsync(List<ChatMessage> messages) {
    return store
        .getMessagesAsync(id)
        .thenCompose(kept -> store.updateMessagesAsync(id, joined(kept, messages)));
  }

  @Override
  public CompletableFuture<Void> setAsync(List<ChatMessage> messages) {
    return store.updateMessagesAsync(id, joined(List.of(), messages));
  }

  private List<ChatMessage> joined(List<ChatMessage> kept, Iterable<ChatMessage> added) {
    List<ChatMessage> all = new ArrayList<>(kept);
    added.forEach(message -> all.add(CompactedMessages.original(message)));
    if (all.isEmpty()) {
      return all;
    }
    ChatMessage last = all.get(all.size() - 1);
    if (Messages.isAnswer(last)) {
      return store.turns().chat().trim(all, CompactedMessages.SHAPE, limit);
    }
    // Within a tool loop, each request extends the one before.
    boolean isInLoop =
        !kept.isEmpty()
            && (last instanceof ToolExecutionResultMessage
                || !CompactedMessages.SHAPE.calledTools(last).isEmpty());
    return WindowRules.trim(
        all, isInLoop ? Integer.MAX_VALUE : limit.messages(), MessageCodec::typeOf);
  }

  /** Takes what depends on the caller's thread, and returns what makes a prompt of a window. */
  private UnaryOperator<List<ChatMessage>> fitting() {
    Optional<MemoryScope> scope = store.conversationOf(id);
    if (!isPrompt || scope.isEmpty()) {
      return UnaryOperator.identity();
    }
    UnaryOperator<String> cures = store.cures(id);
    return stored ->
        Replay.ofFittedWindow(
            scope.get(), store.turns().chat().fit(stored, CompactedMessages.SHAPE, limit, cures));
  }
}
