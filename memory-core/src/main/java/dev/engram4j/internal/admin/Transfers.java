package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.Tally;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.WindowRedaction;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Export and import. Neither moves vectors: the target embeds what arrives in the background, so
 * the two sides need not share an embedder.
 */
public final class Transfers {
  private final OwnerCache owners;
  private final Eraser eraser;
  private final UnaryOperator<String> redactor;
  private final boolean reimportsErased;

  public Transfers(
      OwnerCache owners, Eraser eraser, UnaryOperator<String> redactor, boolean reimportsErased) {
    this.eraser = eraser;
    this.reimportsErased = reimportsErased;
    this.owners = owners;
    this.redactor = redactor;
  }

  /** Writes an owner as JSON Lines. Equal memories give equal bytes. */
  public Tally export(MemoryScope owner, OutputStream out) throws IOException {
    OwnerJournal journal = owners.settled(Scopes.requireOwner(owner));
    Snapshot snapshot = journal.read(Snapshot::of);
    ExportWriter writer = new ExportWriter(requireNonNull(out, "out"));
    writer.begin(owner);
    for (ExportItem.Hidden hidden : snapshot.hidden()) {
      writer.write(hidden);
    }
    for (ExportItem.Memory memory : snapshot.memories()) {
      writer.write(memory);
    }
    for (MemoryScope window : snapshot.windows()) {
      writer.write(new ExportItem.Window(window, null, redacted(journal, window)));
    }
    int linked = 0;
    for (WindowLink link : snapshot.links()) {
      List<ExportItem.Message> messages =
          snapshot.windows().contains(link.window())
              ? List.of()
              : redacted(owners.settled(link.window()), link.window());
      writer.write(new ExportItem.Window(link.conversation(), link.window(), messages));
      linked += messages.isEmpty() ? 0 : 1;
    }
    writer.end();
    return snapshot.size().plus(new Counts(0, 0, linked));
  }

  /** Returns a window without its secrets, which the hot view and the store may both hold. */
  private List<ExportItem.Message> redacted(OwnerJournal journal, MemoryScope window) {
    WindowRedaction redaction = new WindowRedaction(redactor);
    return Snapshot.messages(journal, window).stream()
        .map(
            message ->
                new ExportItem.Message(
                    redaction.of(message.content()), message.turnId(), message.second()))
        .toList();
  }

  /**
   * Restores an export, or several that follow each other in one stream.
   *
   * @param owner the only owner to write to, or null to trust the export with that
   */
  public Tally restore(InputStream in, @Nullable MemoryScope owner) throws IOException {
    if (owner != null) {
      Scopes.requireOwner(owner);
    }
    try (JsonLines lines = new JsonLines(requireNonNull(in, "export"))) {
      ExportReader reader = new ExportReader(lines, redactor);
      Counts counts = Counts.NONE;
      for (var source = reader.begin(); source.isPresent(); source = reader.begin()) {
        // An old request must meet its answer and its window, which come later in the file.
        Runnable migration = owners.settled(owner == null ? source.get() : owner).deferMigration();
        try {
          counts = counts.plus(restore(reader, source.get(), owner));
        } finally {
          migration.run();
        }
      }
      return counts;
    }
  }

  private Counts restore(ExportReader reader, MemoryScope source, @Nullable MemoryScope confinedTo)
      throws IOException {
    MemoryScope target = confinedTo == null ? source : confinedTo;
    Withholdings withholdings = new Withholdings(source);
    MemoryCopier memories =
        new MemoryCopier(owners, source, target, state -> {}, !reimportsErased, withholdings);
    WindowCopier windows = new WindowCopier(owners, source, state -> {});
    int filled = 0;
    try {
      for (ExportItem item = reader.next(); item != null; item = reader.next()) {
        if (item instanceof ExportItem.Window window) {
          memories.flush();
          MemoryScope place = Scopes.moved(window.conversation(), target);
          // A link lets its owner export and erase that window, so it takes a trusted file.
          if (window.keptAt() != null && confinedTo == null) {
            windows.link(place, window.keptAt());
            place = window.keptAt();
          }
          // Any window may repeat what the target has taken away.
          filled +=
              memories.passedOver().isEmpty() && windows.fill(place, window.messages()) ? 1 : 0;
        } else if (item instanceof ExportItem.Hidden hidden) {
          withholdings.add(hidden);
        } else {
          memories.add((ExportItem.Memory) item);
        }
      }
    } catch (IllegalArgumentException badLine) {
      // The error says that the earlier lines were imported, so the pending batch must be written.
      memories.flush();
      throw badLine;
    }
    memories.flush();
    withholdings.catchUp(target, eraser, memories.passedOver(), state -> {});
    return new Counts(memories.newEpisodes(), memories.newFacts(), filled);
  }
}
