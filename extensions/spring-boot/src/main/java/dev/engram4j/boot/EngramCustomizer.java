package dev.engram4j.boot;

import dev.engram4j.EngramBuilder;

/**
 * A bean that adjusts the auto-configured memory after properties and other beans have been
 * applied, under any starter. Several run in the order of their {@code @Order}.
 */
@FunctionalInterface
public interface EngramCustomizer {
  /** Adjusts the builder. */
  void customize(EngramBuilder builder);
}
