package dev.engram4j.cli;

import dev.engram4j.cli.internal.model.Endpoint;
import dev.engram4j.cli.internal.model.RemoteModel;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a language model, for the commands that can take notes. */
final class ModelOption {
  @Option(
      names = "--model",
      paramLabel = "NAME",
      description = "Have this model take notes on users' messages.")
  private @Nullable String name;

  @Option(
      names = "--model-url",
      paramLabel = "URL",
      description =
          "Its OpenAI-compatible server, such as http://localhost:11434/v1. A key goes in "
              + Endpoint.KEY_VARIABLE
              + ".")
  private @Nullable String url;

  @Option(
      names = "--model-timeout",
      paramLabel = "SECONDS",
      description = "How long one request to it may take; 120 by default.")
  private int timeoutSeconds = 120;

  /**
   * Returns the model that the options name, if they name one.
   *
   * @throws IllegalArgumentException if they are incomplete or malformed
   */
  Optional<RemoteModel> load(Terminal terminal) {
    if (name == null && url == null) {
      return Optional.empty();
    }
    if (name == null || name.isBlank() || url == null) {
      throw new IllegalArgumentException("A model needs both --model NAME and --model-url URL.");
    }
    if (timeoutSeconds < 1 || timeoutSeconds > RemoteModel.MAX_SECONDS) {
      throw new IllegalArgumentException(
          "--model-timeout must be from 1 to " + RemoteModel.MAX_SECONDS + " seconds.");
    }
    String key = terminal.variable(Endpoint.KEY_VARIABLE).map(String::strip).orElse(null);
    return Optional.of(
        new RemoteModel(new Endpoint(url, name, key), Duration.ofSeconds(timeoutSeconds)));
  }
}
