package dev.engram4j.internal.erase;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.journal.WindowTable;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Items of one owner, as they can be recognised elsewhere: in the windows that it links to, and in
 * the owner that it is being merged into, where they have other serials and perhaps other ids.
 *
 * @param messages by the conversation whose window holds them
 * @param mergedInto null unless a merge is under way
 */
record Originals(
    List<Episode> episodes,
    List<FactChange> facts,
    Map<MemoryScope, Set<WindowMessage>> messages,
    List<Entry.WindowLink> links,
    @Nullable MemoryScope mergedInto) {
  static Optional<Originals> ifMerging(OwnerState state, LongPredicate picked) {
    return state.forwardedTo().map(target -> of(state, picked));
  }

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
        state.facts().changes().values().stream()
            .filter(fact -> picked.test(fact.serial()))
            .toList(),
        messages,
        List.copyOf(windows.links()),
        state.forwardedTo().orElse(null));
  }

  List<Episode> saidIn(MemoryScope conversation) {
    return episodes.stream()
        .filter(episode -> Scopes.conversationOf(episode.scope()).equals(conversation))
        .toList();
  }

  /** Returns the copies of the episodes that a merge has made in its target. */
  List<Episode> episodesIn(OwnerState target) {
    Set<List<Object>> said = episodes.stream().map(Originals::content).collect(toSet());
    Set<List<Object>> named = episodes.stream().map(Originals::identity).collect(toSet());
    return target.episodes().bySerial().values().stream()
        .filter(copy -> said.contains(content(copy)) || named.contains(identity(copy)))
        .toList();
  }

  /** Adds the copies of the fact changes and messages to an erasure in a merge's target. */
  ErasurePlan addCopies(ErasurePlan erasure, OwnerState target, MemoryScope owner) {
    messages.forEach(
        (conversation, originals) -> {
          Map<Slot, WindowMessage> window =
              new WindowEditor(target, Scopes.moved(conversation, owner)).messages();
          window.values().retainAll(originals);
          erasure.slots(window.keySet());
        });
    Set<String> factIds = facts.stream().map(FactChange::id).collect(toSet());
    return erasure.factChanges(copy -> factIds.contains(copy.id()));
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
