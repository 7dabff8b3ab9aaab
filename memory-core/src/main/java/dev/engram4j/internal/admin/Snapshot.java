package dev.engram4j.internal.admin;

import static java.util.Comparator.comparing;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.admin.ExportItem.Memory;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.support.Counts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * An owner's memories at one moment. It only refers to what the hot view holds, so it is small, and
 * no lock is held while it is written out. Windows are read one at a time, when their turn comes.
 *
 * @param memories episodes and fact changes, in the order that they are to keep
 * @param size how many episodes, facts and windows these amount to
 */
record Snapshot(
    List<Memory> memories,
    List<ExportItem.Hidden> hidden,
    Counts size,
    List<MemoryScope> windows,
    List<WindowLink> links) {
  static Snapshot of(OwnerState state) {
    List<Memory> memories = new ArrayList<>(state.size());
    Map<String, Notes> withheldNotes = new HashMap<>();
    state
        .withheld()
        .items(Notes.class)
        .forEach(notes -> withheldNotes.putIfAbsent(notes.id(), notes));
    for (Episode episode : state.said().bySerial().values()) {
      // The target must not extract facts again from an episode that has been read here.
      Episode current = episode.at(episode.serial(), state.awaitsExtraction(episode));
      Optional<Notes> notes =
          state.holds(episode.serial())
              ? state.notes().on(episode)
              : Optional.ofNullable(withheldNotes.get(episode.id()));
      memories.add(new Memory(current, state.recallCount(episode.serial()), notes));
    }
    for (FactChange change : state.stored(FactChange.class).toList()) {
      memories.add(new Memory(change, state.recallCount(change.serial()), Optional.empty()));
    }
    // The sort is stable, so an episode comes before the fact changes that share its place.
    memories.sort(comparing(Memory::place));
    Set<MemoryScope> windows = state.windows().conversations();
    return new Snapshot(
        memories,
        Withholdings.of(state),
        Eraser.sizeOf(state),
        windows.stream().sorted(comparing(MemoryScope::toString)).toList(),
        state.windows().links().stream()
            .sorted(comparing(link -> link.conversation() + " " + link.window()))
            .toList());
  }

  /** Returns what a window of this journal holds now. */
  static List<ExportItem.Message> messages(OwnerJournal journal, MemoryScope window) {
    journal.catchUp();
    return WindowEditor.read(journal, window).entrySet().stream()
        .map(
            entry ->
                new ExportItem.Message(
                    entry.getValue(),
                    entry.getKey().turnId(),
                    entry.getKey().turnId() == null ? entry.getKey().second() : 0))
        .toList();
  }
}
