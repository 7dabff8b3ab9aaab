package dev.engram4j.langchain4j.boot;

import dev.engram4j.MemoryScope;
import java.util.Optional;

/** A bean that names the owner of a call whose {@code @MemoryId} is not a {@link MemoryScope}. */
@FunctionalInterface
public interface ScopeResolver {
  /**
   * Returns the owner, or nothing to leave the call to the login and the default user. If the scope
   * has no conversation, the id becomes that. This runs on the caller's thread.
   *
   * @param memoryId the call's id, or {@code "default"} if its method has no {@code @MemoryId}
   */
  Optional<MemoryScope> resolve(Object memoryId);
}
