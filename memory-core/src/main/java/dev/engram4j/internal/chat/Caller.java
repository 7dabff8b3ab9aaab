package dev.engram4j.internal.chat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.spi.tool.ToolCaller;

/** A tool's caller as the actions see it. */
record Caller(ToolCaller given, MemoryScope scope, String source) {
  Caller(ToolCaller given) {
    this(given, given.scope(), given.source());
  }

  /**
   * Returns the memory. A temporary chat has none, which makes an error of every tool that asks.
   */
  Engram memory() {
    if (given.isTemporary()) {
      throw new IllegalArgumentException(
          "This is a temporary chat, so long-term memory is neither read nor changed. Go on without it.");
    }
    return given.memory();
  }

  /** Returns the scope without its conversation and topic. */
  MemoryScope allConversations() {
    return scope.agent().map(scope.owner()::agent).orElse(scope.owner());
  }
}
