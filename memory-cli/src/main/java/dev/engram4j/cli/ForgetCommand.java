package dev.engram4j.cli;

import dev.engram4j.Engram;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.Tally;
import dev.engram4j.cli.internal.Counts;
import dev.engram4j.cli.internal.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "forget", sortOptions = false, description = "Erase memories for good.")
final class ForgetCommand extends Subcommand {
  @ArgGroup private @Nullable OwnerOption owner;

  @ArgGroup(multiplicity = "1")
  private Target target = new Target();

  @Option(
      names = "--everywhere",
      description =
          "With a fact's id: also its earlier values, and every mention of them. Without --yes, show what would go.")
  private boolean everywhere;

  @Option(
      names = "--keep",
      paramLabel = "ID",
      description = "With --everywhere: leave this fact or episode as it is.")
  private List<String> kept = List.of();

  @Option(names = "--yes", description = "Confirm; nothing is erased without it.")
  private boolean confirmed;

  private static final class Target {
    @Option(names = "--id", paramLabel = "ID", description = "Erase one episode or fact.")
    @Nullable String id;

    @Option(names = "--all", description = "Erase everything of the owner.")
    boolean all;
  }

  @Override
  public Integer call() {
    MemoryScope scope = scope(owner, null);
    String id = target.id;
    if (id == null && !target.all) {
      throw usage("Say what to erase: --id ID or --all.");
    }
    if (id == null && everywhere) {
      throw usage("--everywhere goes with --id FACT. --all leaves nothing anyway.");
    }
    if (!kept.isEmpty() && !everywhere) {
      throw usage("--keep goes with --everywhere.");
    }
    if (!confirmed && !everywhere) {
      throw unconfirmed();
    }
    try (Engram memory = openWithoutEmbedder()) {
      if (id == null) {
        warnIfUnknown(memory, scope);
        return erased(memory.eraseOwner(scope));
      }
      return everywhere ? forgetFact(memory, scope, id) : eraseOne(memory, scope, id);
    }
  }

  private int eraseOne(Engram memory, MemoryScope whose, String id) {
    return underEveryAgent(memory, whose)
        .map(scope -> memory.erase(scope, id))
        .filter(tally -> !Counts.isZero(tally))
        .findFirst()
        .map(this::erased)
        .orElseGet(() -> notFound(memory, whose, "memory", id));
  }

  private int forgetFact(Engram memory, MemoryScope whose, String id) {
    for (MemoryScope scope : underEveryAgent(memory, whose).toList()) {
      Forgetting going = memory.previewForget(scope, id);
      if (going.facts().isEmpty()) {
        continue;
      }
      for (String keep : kept) {
        going = going.keeping(keep);
      }
      if (!confirmed) {
        show(going);
        throw unconfirmed();
      }
      Tally forgotten = going.erase();
      terminal()
          .print(
              "Erased %s and changed %s."
                  .formatted(
                      Counts.of(forgotten.facts(), "fact"),
                      Counts.of(forgotten.episodes(), "episode")));
      return DONE;
    }
    return notFound(memory, whose, "fact", id);
  }

  private void show(Forgetting going) {
    terminal().print("Would erase " + Counts.of(going.facts().size(), "fact") + ":");
    going.facts().forEach(fact -> terminal().printRow("  " + Listings.row(fact)));
    if (!going.episodes().isEmpty()) {
      terminal().print("Would change " + Counts.of(going.episodes().size(), "episode") + ":");
    }
    for (EpisodicEntry episode : going.episodes()) {
      terminal().printRow("  - " + episode.text() + "  (id " + episode.id() + ")");
      terminal().printRow("  + " + going.remainderOf(episode));
    }
    terminal().out().flush();
  }

  private int erased(Tally tally) {
    terminal().print("Erased " + Counts.of(tally) + ".");
    return DONE;
  }

  private int notFound(Engram memory, MemoryScope whose, String what, String id) {
    if (!warnIfUnknown(memory, whose)) {
      terminal().warn("This owner has no " + what + " with the id " + Json.quote(id) + ".");
    }
    return FAILED;
  }
}
