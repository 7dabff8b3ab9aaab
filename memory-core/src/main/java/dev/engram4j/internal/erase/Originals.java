package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * Items of an owner that is being merged, as they can be recognised in the merge's target, where
 * they have other serials and perhaps other ids.
 *
 * @param marks what tells each episode and fact change
 * @param messages by the conversation whose window holds them
 */
record Originals(
    MemoryScope target, Set<Object> marks, Map<MemoryScope, Set<WindowMessage>> messages) {

  /** Returns the items that a test of their serials picks, if a merge is under way. */
  static Optional<Originals> of(OwnerState state, LongPredicate picked) {
    return state
        .forwardedTo()
        .map(
            target -> {
              Map<MemoryScope, Set<WindowMessage>> messages = new HashMap<>();
              for (MemoryScope conversation : state.windows().conversations()) {
                if (state.windows().slots(conversation).stream()
                    .anyMatch(slot -> picked.test(slot.serial()))) {
                  Map<Slot, WindowMessage> window =
                      new WindowEditor(state, conversation).messages();
                  window.keySet().removeIf(slot -> !picked.test(slot.serial()));
                  messages.put(Scopes.moved(conversation, target), Set.copyOf(window.values()));
                }
              }
              Stream<MemoryEntry> items =
                  state.stored(MemoryEntry.class).filter(item -> picked.test(item.serial()));
              return new Originals(
                  target, items.flatMap(Originals::marksOf).collect(toSet()), messages);
            });
  }

  /**
   * Selects the copies. It writes a marker even if there are none, which interrupts the copying.
   */
  Selection copiesIn(OwnerState state) {
    Selection copies = new Selection(Fate.ERASE);
    copies.targets.add(Marker.Reach.ANY_ITEM);
    messages.forEach(
        (conversation, originals) -> {
          Map<Slot, WindowMessage> window = new WindowEditor(state, conversation).messages();
          window.values().retainAll(originals);
          window.keySet().forEach(slot -> copies.slots.add(slot.serial()));
        });
    return copies.add(
        state
            .stored(MemoryEntry.class)
            .filter(item -> marksOf(item).anyMatch(marks::contains))
            .toList());
  }

  /** An episode's second mark also fits a copy that was made before its original was corrected. */
  private static Stream<Object> marksOf(MemoryEntry item) {
    if (item instanceof Episode one) {
      return Stream.of(
          List.of(one.time(), one.role(), one.text()),
          List.of(one.time(), one.role(), one.id(), one.turnId(), one.scope().conversation()));
    }
    return item instanceof FactChange ? Stream.of(item.id()) : Stream.empty();
  }
}
