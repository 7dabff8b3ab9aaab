package dev.engram4j.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.EngramException;
import dev.engram4j.cli.internal.Version;
import dev.engram4j.cli.internal.input.InputException;
import dev.engram4j.cli.internal.input.Times;
import dev.engram4j.spi.Embedder;
import dev.engram4j.spi.FileKeyProvider;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** The options that all commands share. To add a command, extend {@link Subcommand} and list it. */
@Command(
    name = "engram4j",
    description = "Long-term memory for chatbots and agents.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      ImportCommand.class,
      NotesCommand.class,
      RecallCommand.class,
      FactsCommand.class,
      StandingCommand.class,
      ConversationsCommand.class,
      OwnersCommand.class,
      TenantsCommand.class,
      ExportCommand.class,
      ForgetCommand.class,
      PurgeCommand.class,
      McpCommand.class,
      ServeCommand.class,
      CopyCommand.class,
      ReindexCommand.class,
      VerifyCommand.class,
    },
    footer = {
      "",
      "Environment: ENGRAM4J_STORE, ENGRAM4J_STORE_TOKEN (Chroma, Redis), ENGRAM4J_KEYS,",
      "ENGRAM4J_MODEL_KEY.",
      "Exit status: 0 done, 1 failed, 2 wrong usage."
    })
final class Engram4j {
  private final Terminal terminal;

  @Option(
      names = "--store",
      paramLabel = "LOCATION",
      scope = ScopeType.INHERIT,
      description =
          "A file (engram4j.db by default), chroma:http://..., redis://..., or jdbc:postgresql, jdbc:mysql or jdbc:mariadb://...")
  private @Nullable String store;

  @Option(
      names = "--tenant",
      paramLabel = "ID",
      scope = ScopeType.INHERIT,
      description = "The tenant that owners belong to.")
  private @Nullable String tenant;

  @Option(
      names = "--keys",
      paramLabel = "FOLDER",
      scope = ScopeType.INHERIT,
      description = "Encrypt the store, with owners' keys in this folder.")
  private @Nullable Path keys;

  @Option(
      names = "--keyword-only",
      scope = ScopeType.INHERIT,
      description = "Load no embedder: recall goes by words and dates alone.")
  private boolean keywordOnly;

  @Mixin private EmbedderOption embedder = new EmbedderOption();

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  Engram4j(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Runs a command line and returns its exit status. */
  int run(String... args) {
    // The JVM decodes arguments by the locale, which could make two users' names the same.
    if (!"UTF-8".equals(System.getProperty("sun.jnu.encoding"))
        && Arrays.stream(args).anyMatch(arg -> arg.contains("\uFFFD"))) {
      terminal.warn("The locale cannot spell an argument. Set LC_ALL=C.UTF-8.");
      return ExitCode.USAGE;
    }
    CommandLine line =
        new CommandLine(this)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .registerConverter(ZoneId.class, Engram4j::zone)
            .setOut(new PrintWriter(terminal.out(), true, UTF_8))
            .setErr(new PrintWriter(terminal.err(), true, UTF_8))
            .setParameterExceptionHandler((wrong, unused) -> misused(wrong))
            .setExecutionExceptionHandler((failure, command, parsed) -> failed(failure));
    line.getCommandSpec().version("engram4j " + Version.CURRENT);
    int status;
    try {
      status = line.execute(args);
    } catch (OutOfMemoryError e) {
      terminal.warn(
          "The heap is full. Give Java more, as with JAVA_OPTS=-Xmx2g, and run it again.");
      return ExitCode.SOFTWARE;
    }
    if (terminal.out().checkError()) {
      terminal.warn("The output could not be written in full.");
      return ExitCode.SOFTWARE;
    }
    return status;
  }

  Terminal terminal() {
    return terminal;
  }

  Optional<String> tenant() {
    return Optional.ofNullable(tenant);
  }

  String store() {
    return store != null ? store : terminal.variable("ENGRAM4J_STORE").orElse("engram4j.db");
  }

  private Optional<String> storeToken() {
    return terminal.variable("ENGRAM4J_STORE_TOKEN");
  }

  private Optional<Path> keys() {
    return Optional.ofNullable(keys).or(() -> terminal.variable("ENGRAM4J_KEYS").map(Path::of));
  }

  boolean isKeywordOnly() {
    return keywordOnly;
  }

  Optional<Embedder> embedder() {
    return embedder.load();
  }

  /** Returns a builder that knows only where the store is. */
  EngramBuilder storeBuilder() {
    EngramBuilder builder = Engram.builder().store(store());
    return storeToken().map(builder::storeToken).orElse(builder);
  }

  /** Returns a builder with the store and its keys. */
  EngramBuilder keyedBuilder() {
    EngramBuilder builder = storeBuilder();
    return keys().map(FileKeyProvider::in).map(builder::encryption).orElse(builder);
  }

  /** Returns a builder with all shared options applied. */
  EngramBuilder builder() {
    EngramBuilder builder = keyedBuilder();
    return keywordOnly ? builder.keywordOnly() : embedder().map(builder::embedder).orElse(builder);
  }

  private static ZoneId zone(String name) {
    try {
      return Times.zone(name);
    } catch (IllegalArgumentException e) {
      throw new TypeConversionException(e.getMessage());
    }
  }

  private int misused(ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    terminal.warn(String.valueOf(wrong.getMessage()).replaceFirst("^Error: ", ""));
    UnmatchedArgumentException.printSuggestions(wrong, terminal.err());
    if (command.getParent() == null) {
      command.usage(command.getErr());
    } else {
      terminal.err().println("See: " + command.getCommandSpec().qualifiedName() + " --help");
    }
    return ExitCode.USAGE;
  }

  private int failed(Exception thrown) {
    Exception failure = thrown instanceof UncheckedIOException io ? io.getCause() : thrown;
    if (failure instanceof NoSuchFileException missing) {
      terminal.warn("There is no file " + missing.getFile() + ".");
    } else if (failure instanceof AccessDeniedException denied) {
      terminal.warn("Access to " + denied.getFile() + " is denied.");
    } else if (failure instanceof EngramException
        || failure instanceof InputException
        || failure instanceof IllegalArgumentException
        || failure instanceof IOException) {
      terminal.warn(String.valueOf(failure.getMessage()));
    } else {
      thrown.printStackTrace(terminal.err());
    }
    return ExitCode.SOFTWARE;
  }
}
