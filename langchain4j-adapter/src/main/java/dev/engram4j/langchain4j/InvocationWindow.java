package dev.engram4j.langchain4j;

import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.memory.ChatMemory;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The chat memory of an attached service: within a call it is that call's draft, and outside of one
 * it is the stored window.
 */
final class InvocationWindow implements ChatMemory {
  private final ChatMemory stored;
  private final boolean servesOneCall;
  private volatile @Nullable Invocation served;

  /** A window that serves one call keeps to it, on whatever thread that call goes on. */
  InvocationWindow(ChatMemory stored, boolean servesOneCall) {
    this.stored = stored;
    this.servesOneCall = servesOneCall;
  }

  @Override
  public Object id() {
    return stored.id();
  }

  @Override
  public List<ChatMessage> messages() {
    return current().map(Invocation::messages).orElseGet(stored::messages);
  }

  @Override
  public void add(ChatMessage message) {
    current().ifPresentOrElse(call -> call.add(message), () -> stored.add(message));
  }

  @Override
  public void set(Iterable<ChatMessage> messages) {
    current().ifPresentOrElse(call -> call.set(messages), () -> stored.set(messages));
  }

  @Override
  public void clear() {
    current().ifPresent(Invocation::clear);
    stored.clear();
  }

  @Override
  public CompletableFuture<List<ChatMessage>> messagesAsync() {
    return current()
        .map(call -> Offload.supplyUnless(call.usedWindow(), call::messages))
        .orElseGet(stored::messagesAsync);
  }

  @Override
  public CompletableFuture<Void> addAsync(List<ChatMessage> messages) {
    return current()
        .map(call -> Offload.runUnless(call.usedWindow(), () -> messages.forEach(call::add)))
        .orElseGet(() -> stored.addAsync(messages));
  }

  @Override
  public CompletableFuture<Void> setAsync(List<ChatMessage> messages) {
    return current()
        .map(call -> Offload.runUnless(call.usedWindow(), () -> call.set(messages)))
        .orElseGet(() -> stored.setAsync(messages));
  }

  private Optional<Invocation> current() {
    Optional<Invocation> call = Optional.ofNullable(served).or(() -> Invocations.current(id()));
    if (servesOneCall) {
      served = call.orElse(null);
    }
    return call;
  }
}
