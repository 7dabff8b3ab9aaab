package dev.engram4j.cli;

import dev.engram4j.Engram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "notes",
    sortOptions = false,
    description = {
      "Have a model take notes on the stored messages that have none.",
      "It covers every owner, or with --tenant one tenant's. Run it again to resume."
    })
final class NotesCommand extends Subcommand {
  @Mixin private NotesOption options = new NotesOption();

  @Override
  public Integer call() {
    NoteTaking notes =
        fromOptions(() -> options.load(terminal()))
            .orElseThrow(() -> usage("Name the model: --model NAME --model-url URL."));
    try (Engram memory = notes.configure(existing()).build()) {
      return notes.run(admin(memory)::takeNotes, terminal()::print) ? DONE : FAILED;
    }
  }
}
