package dev.engram4j.cli;

import static java.util.Objects.requireNonNull;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.Standing;
import dev.engram4j.Standing.Line;
import dev.engram4j.cli.internal.Json;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "standing",
    sortOptions = false,
    description = "List what comes with every message: how to answer, and what is always true.")
final class StandingCommand extends Subcommand {
  @ArgGroup private @Nullable OwnerOption owner;

  @Option(names = "--agent", paramLabel = "A", description = "Act as this agent.")
  private @Nullable String agent;

  @ArgGroup private @Nullable Change change;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  /** The three changes, of which a run makes one. */
  static final class Change {
    @Option(
        names = "--instruct",
        paramLabel = "TEXT",
        description = "Add an instruction, which is followed as the user's own,")
    private @Nullable String instruction;

    @Option(names = "--pin", paramLabel = "TEXT", description = "or something that is always true,")
    private @Nullable String sentence;

    @Option(
        names = "--remove",
        paramLabel = "ID",
        description = "or remove a line, erasing nothing.")
    private @Nullable String id;
  }

  /** Opens the store with its embedder, which is what tells an instruction from other sentences. */
  @Override
  public Integer call() {
    MemoryScope scope = scope(owner, agent);
    try (Engram memory = change == null ? openToSearch() : openExistingWithEmbedder()) {
      if (change == null) {
        return list(memory, scope);
      }
      return change.id == null
          ? add(memory.standing(scope), change)
          : remove(memory, scope, change.id);
    }
  }

  private int list(Engram memory, MemoryScope scope) {
    Stream<Line> lines = memory.standing(scope).list().stream();
    boolean hasAny = terminal().printList(lines, json, Listings::json, Listings::row);
    if (!hasAny && !warnIfUnknown(memory, scope) && !json) {
      terminal().warn("Nothing comes with every message.");
    }
    return DONE;
  }

  private int add(Standing standing, Change wanted) {
    Line added =
        fromOptions(
            () ->
                wanted.instruction != null
                    ? standing.instruct(wanted.instruction)
                    : standing.pin(requireNonNull(wanted.sentence)));
    print(added, "Added ");
    return DONE;
  }

  private int remove(Engram memory, MemoryScope scope, String id) {
    Standing standing = memory.standing(scope);
    Optional<Line> line = standing.list().stream().filter(one -> one.id().equals(id)).findFirst();
    if (line.isEmpty() || !standing.remove(id)) {
      if (!warnIfUnknown(memory, scope)) {
        terminal().warn("There is no standing line with the id " + Json.quote(id) + ".");
      }
      return FAILED;
    }
    print(line.get(), "Removed ");
    return DONE;
  }

  private void print(Line line, String verb) {
    if (json) {
      terminal().printJson(Listings.json(line));
    } else {
      terminal().printRow(verb + Listings.row(line));
    }
  }
}
