package dev.engram4j.spring;

import dev.engram4j.EngramBuilder;

/**
 * A bean that adjusts the auto-configured memory after properties and other beans have been
 * applied, for what neither can express: an executor, a token counter, a redactor or profiles by
 * scope.
 */
@FunctionalInterface
public interface EngramBuilderCustomizer {
  /** Adjusts the builder. */
  void customize(EngramBuilder builder);
}
