package dev.engram4j.cli;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.cli.internal.mcp.McpOverStdio;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "mcp",
    sortOptions = false,
    description = "Serve one owner's memory over MCP on standard input and output.")
final class McpCommand extends Subcommand {
  @ArgGroup private @Nullable OwnerOption owner;

  @Option(names = "--agent", paramLabel = "A", description = "Read and write as this agent.")
  private @Nullable String agent;

  @Mixin private ModelOption model = new ModelOption();

  @Override
  public Integer call() throws IOException {
    MemoryScope scope = scope(owner, agent);
    try (Engram memory = open(model)) {
      McpOverStdio.serve(memory, scope, terminal().in(), terminal().out());
    }
    return DONE;
  }
}
