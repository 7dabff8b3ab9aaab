package dev.engram4j.internal.chat;

import dev.engram4j.spi.tool.ToolParameter;

/** One named argument of a tool. */
record Parameter(String name, JsonType type, boolean required, String description)
    implements ToolParameter {
  static Parameter text(String name, String description) {
    return new Parameter(name, JsonType.STRING, true, description);
  }

  static Parameter optional(String name, JsonType type, String description) {
    return new Parameter(name, type, false, description);
  }
}
