package dev.engram4j.internal.chat;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolCaller;
import dev.engram4j.spi.tool.ToolParameter;
import dev.engram4j.spi.tool.ToolResult;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A tool made of its description and its action. */
record DefinedTool(
    String name,
    Effect effect,
    String description,
    List<ToolParameter> parameters,
    BiFunction<Caller, Arguments, String> action)
    implements MemoryTool {
  /** What a tool does to the memory. */
  enum Effect {
    READS,
    WRITES,
    DESTROYS
  }

  @Override
  public boolean writes() {
    return effect != Effect.READS;
  }

  @Override
  public boolean destroys() {
    return effect == Effect.DESTROYS;
  }

  @Override
  public String schema() {
    ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", "object");
    ObjectNode properties = schema.putObject("properties");
    ArrayNode required = schema.putArray("required");
    for (ToolParameter parameter : parameters) {
      properties
          .putObject(parameter.name())
          .put("type", parameter.type().name().toLowerCase(Locale.ROOT))
          .put("description", parameter.description());
      if (parameter.required()) {
        required.add(parameter.name());
      }
    }
    return schema.put("additionalProperties", false).toString();
  }

  @Override
  public ToolResult call(ToolCaller caller, @Nullable String arguments) {
    try {
      return ToolResult.of(
          action.apply(new Caller(caller), Arguments.parse(arguments, parameters)));
    } catch (IllegalArgumentException e) {
      return ToolResult.error(String.valueOf(e.getMessage()));
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
