package dev.engram4j.cli;

import dev.engram4j.Engram;
import dev.engram4j.admin.Admin;
import dev.engram4j.cli.internal.importing.Importer;
import dev.engram4j.cli.internal.importing.Owners;
import dev.engram4j.cli.internal.importing.Report;
import dev.engram4j.cli.internal.importing.UserTable;
import dev.engram4j.cli.internal.input.Times;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "import",
    sortOptions = false,
    description = {
      "Import chat history, an export or a chat table.",
      "Reads history.jsonl, exports of Engram4j, ChatGPT, Claude, Mem0, Open WebUI and LibreChat,"
          + " messages of OpenAI and LangChain4j, the MCP memory server's file and Spring AI's chat"
          + " table, telling them apart by content. Running it twice adds nothing.",
      "With --model it then does what the command notes does, for the named owner or else for all."
    })
final class ImportCommand extends Subcommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "FILE",
      description = "A file, zip or folder, a JDBC URL, or - for standard input.")
  private List<String> inputs = List.of();

  @ArgGroup private @Nullable OwnerOption owner;

  @Option(
      names = "--user-table",
      paramLabel = "CSV",
      description =
          "Whose each of Spring AI's conversations is: rows of conversation_id and user_id. Any other stays a visitor's.")
  private @Nullable Path userTable;

  @Option(
      names = "--zone",
      paramLabel = "Z",
      description = "The zone of times that name none; UTC by default.")
  private ZoneId zone = ZoneOffset.UTC;

  @Option(
      names = "--date-order",
      paramLabel = "dmy|mdy",
      description = "How to read a date such as 01/02/2025.")
  private Times.@Nullable DateOrder dateOrder;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "The encoding of files without a byte-order mark; UTF-8 by default.")
  private Charset encoding = StandardCharsets.UTF_8;

  @Option(
      names = "--restore-erased",
      description = "Also import what was erased since an earlier import.")
  private boolean restoresErased;

  @Option(names = "--json", description = "Print the summary as one line of JSON.")
  private boolean json;

  @Mixin private NotesOption notesOptions = new NotesOption();

  @Override
  public Integer call() throws IOException {
    Optional<NoteTaking> notes = fromOptions(() -> notesOptions.load(terminal()));
    boolean isStored = store();
    boolean isNoted = notes.isEmpty() || take(notes.get());
    return isStored && isNoted ? DONE : FAILED;
  }

  /** Stores the inputs without a model, so that its failure cannot cut the import short. */
  private boolean store() throws IOException {
    Owners owners = owners();
    for (String input : inputs) {
      Importer.checkExists(input);
    }
    var progress = terminal().progressBar();
    var report =
        new Report(
            warning -> {
              progress.clear();
              terminal().warn(warning);
            });
    try (Engram memory = shared().builder().reimportErased(restoresErased).build()) {
      var importer =
          new Importer(memory, owners, new Times(zone, dateOrder), encoding, progress, report);
      try {
        for (String input : inputs) {
          importer.read(input, terminal().in());
        }
        importer.finish();
      } finally {
        progress.clear();
        if (json) {
          terminal().printJson(report.toJson());
        } else {
          report.summary().forEach(terminal()::print);
        }
      }
    }
    return !report.hasErrors();
  }

  private boolean take(NoteTaking notes) {
    terminal().out().flush();
    try (Engram memory = notes.configure(shared().builder()).build()) {
      Admin admin = admin(memory);
      return notes.run(
          owner == null ? admin::takeNotes : bar -> admin.takeNotes(scope(owner, null), bar),
          json ? terminal().err()::println : terminal()::print);
    }
  }

  private Owners owners() throws IOException {
    if (owner != null && userTable != null) {
      throw usage("Give either one owner or --user-table, not both.");
    }
    String tenant = shared().tenant().orElse(null);
    return new Owners(
        owner == null ? null : scope(owner, null),
        tenant,
        userTable == null ? null : UserTable.read(userTable, encoding, tenant));
  }
}
