package dev.engram4j.langchain4j;

import io.quarkiverse.langchain4j.runtime.aiservice.ChatMemoryRemovable;
import jakarta.annotation.Priority;
import jakarta.decorator.Decorator;
import jakarta.decorator.Delegate;
import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.Collection;

/**
 * Has {@code ChatMemoryRemover} reach the store. By itself it clears only what this instance of a
 * service has used, and in the same way as the end of a request does.
 */
@Decorator
@Priority(1)
class QuarkusRemoval implements ChatMemoryRemovable {
  private final ChatMemoryRemovable service;
  private final Instance<QuarkusMemory> memories;

  @Inject
  QuarkusRemoval(@Delegate @Any ChatMemoryRemovable service, Instance<QuarkusMemory> memories) {
    this.service = service;
    this.memories = memories;
  }

  @Override
  public void remove(Object... ids) {
    service.remove(ids);
    for (Object id : ids) {
      memories.forEach(memory -> memory.turns().stored(id).clear());
    }
  }

  @Override
  public void removeAll() {
    remove(service.getAllChatMemoryIds().toArray());
  }

  @Override
  public Collection<Object> getAllChatMemoryIds() {
    return service.getAllChatMemoryIds();
  }
}
