package dev.engram4j.internal.tools;

/** One named argument of a {@link MemoryTool}. */
public record Parameter(String name, Type type, boolean required, String description) {
  /** The JSON types that the tools take. */
  public enum Type {
    STRING,
    INTEGER,
    BOOLEAN
  }

  static Parameter text(String name, String description) {
    return new Parameter(name, Type.STRING, true, description);
  }

  static Parameter optional(String name, Type type, String description) {
    return new Parameter(name, type, false, description);
  }
}
