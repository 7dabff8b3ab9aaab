package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toCollection;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.KnownErasure;
import dev.engram4j.internal.journal.LostErasures;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Applies again an erasure that the store has lost. From before the loss it takes the same items.
 * Of what was stored since, it takes what it would have stopped: turns that were said earlier.
 */
public final class Repetition {
  private final KnownErasure erasure;
  private final long shared;
  private final OwnerState state;
  private final Reach reach;

  private Repetition(KnownErasure erasure, long shared, OwnerState state) {
    this.erasure = erasure;
    this.shared = shared;
    this.state = state;
    this.reach = erasure.reach().repeated();
  }

  /** Repeats erasures in their order, and removes the bytes. */
  public static void apply(OwnerJournal journal, LostErasures lost) {
    for (KnownErasure erasure : lost.erasures()) {
      journal.upkeepRegardless(
          (state, change) -> new Repetition(erasure, lost.shared(), state).writeTo(change));
    }
    ErasureSweeper.finish(journal);
  }

  /** Applies another owner's erasures to the originals of what a merge had copied there. */
  public static void applyElsewhere(OwnerJournal journal, List<KnownErasure> erasures) {
    for (KnownErasure theirs : erasures) {
      // Ids and times are the same under both owners, and serials are not.
      var erasure =
          new KnownErasure(
              theirs.sequence(),
              theirs.reach(),
              theirs.isOfAll(),
              Set.of(),
              theirs.names(),
              Optional.empty(),
              List.of());
      apply(journal, new LostErasures(List.of(erasure), erasure.isOfAll() ? 0 : Long.MAX_VALUE));
    }
  }

  private boolean writeTo(CommitBuilder change) {
    Selection selection = select();
    // An owner whose key the erasure has destroyed cannot be read, and has gained nothing since.
    if (erasure.isOfAll() && (!state.isWhole() || leavesNothing(selection))) {
      change.mark(new Marker.Everything(reach));
    } else if (selection.fate == Fate.HIDE && selection.isEmpty() && state.isWhole()) {
      change.mark(new Marker.Items(Set.of(), Set.of(), reach));
      noteAbsent(selection, change);
    } else if (state.isWhole()) {
      Erasure.apply(state, change, selection);
      addRemainders(selection, change);
      noteAbsent(selection, change);
    }
    return true;
  }

  /**
   * Notes the items that were lost with their erasure, so that no import or merge brings them back.
   */
  private void noteAbsent(Selection selection, CommitBuilder change) {
    Set<String> absent = new HashSet<>(erasure.names());
    selection
        .items
        .values()
        .forEach(item -> absent.remove(OwnerState.erasing(item.scope(), item.id())));
    absent.stream()
        .filter(name -> state.progress(name) == 0)
        .forEach(name -> change.add(new Entry.Progress(name, change.sequence())));
  }

  /** Puts back what the erasure had left of the episodes that go now, or had put in their place. */
  private void addRemainders(Selection selection, CommitBuilder change) {
    Set<String> replaced = new HashSet<>();
    for (MemoryEntry left : erasure.remainders()) {
      if (left instanceof Episode episode
          && state.episodes().byId(episode.id()).filter(selection::has).isPresent()) {
        replaced.add(change.add(episode.at(change.nextSerial(), episode.awaitsExtraction())).id());
      } else if (left instanceof FactChange fact
          && replaced.contains(fact.episodeId())
          && state.facts().change(fact.id()).filter(held -> !selection.has(held)).isEmpty()) {
        long serial = change.nextSerial();
        change.add(fact.at(serial, serial, fact.scope(), fact.episodeId()));
      }
    }
  }

  private Selection select() {
    Selection selection =
        erasure.withholding().map(Selection::hiddenBy).orElseGet(() -> new Selection(fate()));
    selection.reach = reach;

    selection.add(
        state
            .stored(MemoryEntry.class)
            .filter(item -> selection.fate != Fate.HIDE || state.holds(item.serial()))
            .filter(
                item ->
                    isStopped(item)
                        || (isShared(item.serial())
                            && (wasTaken(item.serial()) || isRenumbered(item))))
            .toList());

    for (MemoryScope window : state.windows().conversations()) {
      List<Slot> slots = state.windows().slots(window);
      List<Slot> gone =
          slots.stream()
              .filter(
                  slot ->
                      isStopped(window, slot)
                          || (isShared(slot.serial()) && wasTaken(slot.serial())))
              .toList();
      gone.forEach(slot -> selection.slots.add(slot.serial()));
      if (gone.size() == slots.size()
          && takesAllOf(window)
          && state.said().conversation(window).values().stream().allMatch(selection::has)) {
        selection.windows.add(window);
      }
    }
    return withCopies(selection);
  }

  /**
   * What rests on an episode may have other serials now. Of a masked one, the erasure names it all.
   */
  private Selection withCopies(Selection selection) {
    Set<String> gone =
        selection.whole().stream().map(Episode::id).collect(toCollection(HashSet::new));
    erasure.remainders().forEach(left -> gone.remove(left.id()));
    gone.removeIf(id -> !state.withId(Episode.class, id).stream().allMatch(selection::has));
    if (selection.fate != Fate.HIDE) {
      selection.add(
          state
              .withheld()
              .items(FactChange.class)
              .filter(fact -> gone.contains(fact.episodeId()))
              .toList());
      selection.add(
          state.withheld().items(Notes.class).filter(notes -> gone.contains(notes.id())).toList());
    }
    if (erasure.remainders().isEmpty()
        && selection.items.keySet().stream().anyMatch(state::holds)) {
      return selection;
    }
    List<Episode> shown = gone.stream().flatMap(id -> state.episodes().byId(id).stream()).toList();
    return selection.add(state.sources().restingOn(shown)).complete();
  }

  private Fate fate() {
    if (erasure.reach().equals(Reach.NONE)) {
      return Fate.TIDY;
    } else if (reach.targets().contains(Reach.RETRACTION)) {
      return Fate.UNSAY;
    }
    boolean wasAsked =
        !erasure.names().isEmpty() || reach.targets().stream().anyMatch(hash -> hash >= 0);
    return wasAsked ? Fate.ERASE : Fate.EXPIRE;
  }

  private boolean isShared(long serial) {
    return Serials.sequenceOf(serial) <= shared;
  }

  private boolean wasTaken(long serial) {
    return erasure.isOfAll()
        || erasure.serials().contains(serial)
        || erasure.withholding().filter(request -> request.held().contains(serial)).isPresent();
  }

  /**
   * An undone request gives an item a new serial, and then only its id tells that it was erased.
   */
  private boolean isRenumbered(MemoryEntry item) {
    return !erasure.names().isEmpty()
        && erasure.names().contains(OwnerState.erasing(item.scope(), item.id()))
        && state.withId(MemoryEntry.class, item.id()).stream()
            .noneMatch(version -> isShared(version.serial()) && wasTaken(version.serial()));
  }

  private boolean takesAllOf(MemoryScope place) {
    return erasure.isOfAll() || reach.targets().contains(Reach.conversation(place));
  }

  private boolean isStopped(MemoryEntry item) {
    // An erasure of one episode stops its turn, but leaves the rest of one that was stored.
    boolean isNamed =
        takesAllOf(item.scope())
            || (item instanceof Episode episode
                && (!isShared(item.serial()) || reach.targets().contains(Reach.RETRACTION))
                && reach.targets().contains(Reach.turn(episode.scope(), episode.turnId())));
    return isNamed && Overdue.timeOf(item).anyMatch(time -> !time.isAfter(reach.time()));
  }

  private boolean isStopped(MemoryScope window, Slot slot) {
    return takesAllOf(window) && !Overdue.timeOf(slot, state).isAfter(reach.time());
  }

  private boolean leavesNothing(Selection selection) {
    return selection.windows.containsAll(state.windows().conversations())
        && Stream.concat(state.stored(Episode.class), state.stored(FactChange.class))
            .allMatch(selection::has);
  }
}
