package dev.engram4j.quarkus;

import dev.engram4j.langchain4j.QuarkusMemory;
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
class Removal implements ChatMemoryRemovable {
  private final ChatMemoryRemovable service;
  private final Instance<QuarkusMemory> memories;

  @Inject
  Removal(@Delegate @Any ChatMemoryRemovable service, Instance<QuarkusMemory> memories) {
    this.service = service;
    this.memories = memories;
  }

  @Override
  public void remove(Object... ids) {
    service.remove(ids);
    for (Object id : ids) {
      memories.forEach(memory -> memory.stored(id, null).clear());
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
