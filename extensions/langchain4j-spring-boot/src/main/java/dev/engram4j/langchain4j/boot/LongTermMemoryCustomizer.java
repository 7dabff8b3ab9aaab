package dev.engram4j.langchain4j.boot;

import dev.engram4j.langchain4j.LongTermMemory;

/**
 * A bean that adjusts the memory of each {@code @AiService}, for what no property can express: an
 * agent, a shared space, temporary chats. Several run in the order of their {@code @Order}.
 */
@FunctionalInterface
public interface LongTermMemoryCustomizer {
  /** Returns the settings for the service with this interface. */
  LongTermMemory customize(Class<?> service, LongTermMemory settings);
}
