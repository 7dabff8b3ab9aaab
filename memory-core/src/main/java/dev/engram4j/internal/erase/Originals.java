package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.journal.WindowTable;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;

/**
 * Items of one owner, as they can be recognised elsewhere: in the windows that it links to, and in
 * the owner that it is being merged into, where they have other serials and perhaps other ids.
 *
 * @param messages by the conversation whose window holds them
 */
record Originals(
    List<Episode> episodes, List<FactChange> facts, Map<MemoryScope, Set<WindowMessage>> messages) {
  /** Returns the items of a state that a test of their serials picks. */
  static Originals of(OwnerState state, LongPredicate picked) {
    WindowTable windows = state.windows();
    List<MemoryScope> conversations =
        windows.conversations().stream()
            .filter(
                window ->
                    windows.slots(window).stream().anyMatch(slot -> picked.test(slot.serial())))
            .toList();
    windows.requireFetched(conversations, any -> true);
    Map<MemoryScope, Set<WindowMessage>> messages = new HashMap<>();
    for (MemoryScope conversation : conversations) {
      Map<Slot, WindowMessage> window = new WindowEditor(state, conversation).messages();
      window.keySet().removeIf(slot -> !picked.test(slot.serial()));
      messages.put(conversation, Set.copyOf(window.values()));
    }
    return new Originals(
        state.episodes().bySerial().values().stream()
            .filter(episode -> picked.test(episode.serial()))
            .toList(),
        state.facts().statements().values().stream()
            .filter(fact -> picked.test(fact.serial()))
            .toList(),
        messages);
  }

  /** Returns the erasure of the copies that a merge has made in another owner. */
  ErasurePlan copiesIn(
      OwnerState target, MemoryScope owner, Function<List<Episode>, ErasurePlan> withWindows) {
    Set<List<Object>> said = episodes.stream().map(Originals::content).collect(toSet());
    Set<String> factIds = facts.stream().map(FactChange::id).collect(toSet());
    Set<List<Object>> named = episodes.stream().map(Originals::identity).collect(toSet());
    List<Episode> copies =
        target.episodes().bySerial().values().stream()
            .filter(copy -> said.contains(content(copy)) || named.contains(identity(copy)))
            .toList();
    ErasurePlan erasure = withWindows.apply(copies).statements(copy -> factIds.contains(copy.id()));
    messages.forEach(
        (conversation, originals) -> {
          Map<Slot, WindowMessage> window =
              new WindowEditor(target, Scopes.moved(conversation, owner)).messages();
          window.values().retainAll(originals);
          erasure.slots(window.keySet());
        });
    return erasure.withSummaries();
  }

  /** Also fits a copy that was made before its original was corrected. */
  private static List<Object> identity(Episode episode) {
    return List.of(
        episode.time(),
        episode.role(),
        episode.id(),
        episode.turnId(),
        episode.scope().conversation());
  }

  private static List<Object> content(Episode episode) {
    return List.of(episode.time(), episode.role(), episode.text());
  }
}
