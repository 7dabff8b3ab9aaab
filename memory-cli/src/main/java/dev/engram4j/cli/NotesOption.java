package dev.engram4j.cli;

import java.util.Optional;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of the commands that wait while a model takes notes. */
final class NotesOption {
  @Mixin private ModelOption model = new ModelOption();

  @Option(
      names = "--max-tokens",
      paramLabel = "N",
      description = "Start no call once the model has spent this many tokens; no cap by default.")
  private long maxTokens = Long.MAX_VALUE;

  /**
   * Returns the run that the options describe, if they name a model.
   *
   * @throws IllegalArgumentException if they are incomplete or malformed
   */
  Optional<NoteTaking> load(Terminal terminal) {
    if (maxTokens < 1) {
      throw new IllegalArgumentException("--max-tokens must be at least 1.");
    }
    Optional<NoteTaking> notes =
        model.load(terminal).map(remote -> new NoteTaking(remote, maxTokens, terminal));
    if (notes.isEmpty() && maxTokens != Long.MAX_VALUE) {
      throw new IllegalArgumentException("--max-tokens needs --model and --model-url.");
    }
    return notes;
  }
}
