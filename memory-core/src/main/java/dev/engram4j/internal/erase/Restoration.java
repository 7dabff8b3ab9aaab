package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toCollection;

import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Withholding;
import dev.engram4j.internal.support.Counts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The undoing of a request: its items are erased with what was left of them, and added anew.
 *
 * @param items those that come back. An episode that a later request has masked again does not,
 *     since that would undo both.
 */
record Restoration(OwnerState state, List<Withholding> withholdings, List<MemoryEntry> items) {

  static Restoration of(OwnerState state, String turnId) {
    List<Withholding> withholdings =
        state.withheld().withholdings().values().stream()
            .filter(one -> one.isRequest() && one.turnId().equals(turnId))
            .toList();
    List<MemoryEntry> items = new ArrayList<>();
    withholdings.forEach(one -> items.addAll(state.withheld().of(one)));
    Set<String> maskedAgain = new HashSet<>();
    Map<String, Long> serials = new HashMap<>();
    items.stream()
        .filter(Episode.class::isInstance)
        .forEach(one -> serials.put(one.id(), one.serial()));
    state
        .withheld()
        .items(Episode.class)
        .filter(later -> later.serial() > serials.getOrDefault(later.id(), Long.MAX_VALUE))
        .forEach(later -> maskedAgain.add(later.id()));
    items.removeIf(item -> maskedAgain.contains(item.id()));

    return new Restoration(state, withholdings, items);
  }

  /** Selects what the returning items take the place of. */
  Selection replaced() {
    Selection selection = new Selection(Fate.TIDY).complete().add(withholdings).add(items);
    for (MemoryEntry item : items) {
      state
          .episodes()
          .byId(item.id())
          .ifPresent(
              left ->
                  selection.add(
                      Stream.concat(Stream.of(left), state.notes().on(left).stream()).toList()));
    }
    return selection;
  }

  Counts writeTo(CommitBuilder change) {
    for (Withholding one : withholdings) {
      Set<Long> still =
          state.withheld().of(one).stream()
              .map(MemoryEntry::serial)
              .collect(toCollection(HashSet::new));
      items.forEach(item -> still.remove(item.serial()));
      // The note keeps an earlier export from making the request again.
      change.add(new Entry.Progress(OwnerState.erasing(one.scope(), one.id()), 1));
      if (!still.isEmpty()) {
        change.add(one.holding(change.nextSerial(), still, one.sentences()));
      }
    }
    for (MemoryEntry item : items) {
      long serial = change.nextSerial();
      if (item instanceof Episode episode) {
        change.add(episode.at(serial, state.awaitsExtraction(episode)));
      } else if (item instanceof FactChange fact) {
        change.add(fact.at(serial, fact.place(), fact.scope(), fact.episodeId()));
      } else if (item instanceof Notes notes) {
        change.add(new Notes(serial, notes.id(), notes.scope(), notes.notes(), notes.isComplete()));
      }
    }
    Selection back = new Selection(Fate.TIDY).add(items);
    return new Counts(back.all(Episode.class).size(), Preview.factsOf(state, back).size(), 0);
  }
}
