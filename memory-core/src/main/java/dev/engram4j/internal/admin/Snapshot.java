package dev.engram4j.internal.admin;

import static java.util.Comparator.comparing;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import java.util.ArrayList;
import java.util.List;

/**
 * An owner's memories at one moment. It only refers to what the hot view holds, so it is small, and
 * no lock is held while it is written out. Windows are read one at a time, when their turn comes.
 *
 * @param memories episodes and fact changes, in the order that they are to keep
 * @param facts how many facts the fact changes amount to
 */
record Snapshot(
    List<ExportItem> memories, int facts, List<MemoryScope> windows, List<WindowLink> links) {

  static Snapshot of(OwnerState state) {
    record Placed(long place, ExportItem item) {}
    List<Placed> placed = new ArrayList<>(state.size());

    for (Episode episode : state.episodes().bySerial().values()) {
      Episode current =
          episode.awaitsExtraction() && !state.awaitsExtraction(episode)
              ? Copies.extracted(episode)
              : episode;
      placed.add(
          new Placed(
              episode.place(),
              new ExportItem.OfEpisode(current, state.recallCount(episode.serial()))));
    }
    for (FactChange change : state.facts().statements().values()) {
      int recalls = state.recallCount(change.serial());
      placed.add(new Placed(change.place(), new ExportItem.OfFactChange(change, recalls)));
    }
    // The sort is stable, so an episode comes before the fact changes that share its place.
    placed.sort(comparing(Placed::place));
    return new Snapshot(
        placed.stream().map(Placed::item).toList(),
        state.facts().lives().size(),
        state.windows().conversations().stream().sorted(comparing(MemoryScope::toString)).toList(),
        state.windows().links().stream()
            .sorted(comparing(link -> link.conversation() + " " + link.window()))
            .toList());
  }

  int episodes() {
    return (int) memories.stream().filter(ExportItem.OfEpisode.class::isInstance).count();
  }

  /** Returns what a window of this journal holds now. */
  static List<ExportItem.Message> messages(OwnerJournal journal, MemoryScope window) {
    journal.catchUp();
    return WindowEditor.read(journal, window).entrySet().stream()
        .map(entry -> new ExportItem.Message(entry.getValue(), entry.getKey().turnId()))
        .toList();
  }
}
