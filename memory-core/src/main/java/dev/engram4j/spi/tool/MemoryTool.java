package dev.engram4j.spi.tool;

import dev.engram4j.internal.chat.MemoryTools;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One memory tool. It holds no state: whose memory it reaches is the {@link ToolCaller}'s to say,
 * and never the model's. A later release may add tools and optional parameters, so pick a tool by
 * its {@link #name}.
 *
 * <p>Only the library implements this interface, and it may add methods.
 */
public interface MemoryTool {
  /** Returns the tools that an adapter offers for reading. */
  static List<MemoryTool> reading() {
    return List.of(MemoryTools.RECALL, MemoryTools.GET_FACT, MemoryTools.LIST_RECENT);
  }

  /**
   * Returns the tools that an adapter adds if the application lets the model write.
   *
   * @param forAgent whether to include the scratchpad of an agent's run
   */
  static List<MemoryTool> writing(boolean forAgent) {
    List<MemoryTool> tools =
        List.of(
            MemoryTools.REMEMBER, MemoryTools.SET_FACT, MemoryTools.FORGET, MemoryTools.SCRATCHPAD);
    return forAgent ? tools : tools.subList(0, tools.size() - 1);
  }

  /** Returns the tools for a client that has no adapter to record its turns. */
  static List<MemoryTool> standalone() {
    return MemoryTools.all();
  }

  /** Returns the name, which never changes. */
  String name();

  /** Returns what the model reads to choose the tool. */
  String description();

  /** Returns whether the tool changes the memory. */
  boolean writes();

  /** Returns whether the tool can erase something for good, or lift an instruction. */
  boolean destroys();

  /** Returns the parameters, for a framework that builds its own schema. */
  List<ToolParameter> parameters();

  /** Returns the JSON schema of the arguments. */
  String schema();

  /**
   * Runs the tool. Bad arguments give an error result.
   *
   * @param arguments a JSON object; null or blank for none
   * @throws dev.engram4j.EngramException if the store fails, which is nothing a model can put right
   */
  ToolResult call(ToolCaller caller, @Nullable String arguments);
}
