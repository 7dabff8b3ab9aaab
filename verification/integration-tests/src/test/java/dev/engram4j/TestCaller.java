package dev.engram4j;

import dev.engram4j.spi.tool.ToolCaller;

/** Calls the memory tools as an adapter would. */
public record TestCaller(Engram memory, MemoryScope scope, String source, boolean isTemporary)
    implements ToolCaller {
  public TestCaller(Engram memory, MemoryScope scope, String source) {
    this(memory, scope, source, false);
  }
}
