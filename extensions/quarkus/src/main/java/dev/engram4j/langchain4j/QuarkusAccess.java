package dev.engram4j.langchain4j;

import dev.langchain4j.memory.ChatMemory;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import jakarta.annotation.Priority;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;

/** Has a service that is a {@link ChatMemoryAccess} reach the store. */
@Decorator
@Priority(1)
class QuarkusAccess implements ChatMemoryAccess {
  private final ChatMemoryAccess service;
  private final Instance<QuarkusMemory> memories;

  @Inject
  QuarkusAccess(@Delegate @Any ChatMemoryAccess service, Instance<QuarkusMemory> memories) {
    this.service = service;
    this.memories = memories;
  }

  /** A chat memory of the application's own comes first. */
  @Override
  public ChatMemory getChatMemory(Object memoryId) {
    ChatMemory held = service.getChatMemory(memoryId);
    boolean isOurs = memories.isResolvable() && (held == null || held instanceof QuarkusWindow);
    return isOurs ? memories.get().turns().stored(memoryId) : held;
  }

  @Override
  public boolean evictChatMemory(Object memoryId) {
    boolean wasHeld = service.evictChatMemory(memoryId);
    memories.forEach(memory -> memory.turns().store().evict(memoryId));
    return wasHeld || memories.isResolvable();
  }
}
