package dev.engram4j.spi.tool;

/**
 * One named argument of a {@link MemoryTool}. Only the library makes these.
 *
 * @param name never changes
 * @param required whether a call must give it
 * @param description what the model reads to fill it in
 */
public record ToolParameter(String name, JsonType type, boolean required, String description) {
  /** The JSON types that the tools take. A later release may add constants. */
  public enum JsonType {
    STRING,
    INTEGER,
    BOOLEAN
  }
}
