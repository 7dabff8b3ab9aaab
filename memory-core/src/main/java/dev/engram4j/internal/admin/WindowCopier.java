package dev.engram4j.internal.admin;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.admin.ExportItem.Message;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Writes windows, and links to them. Each call can be repeated. */
final class WindowCopier {
  private final OwnerCache owners;
  private final Aliases aliases;
  private final Consumer<OwnerState> precondition;

  /** Takes a check of the target's state, which throws to stop a window from being stored. */
  WindowCopier(OwnerCache owners, MemoryScope source, Consumer<OwnerState> precondition) {
    this.owners = owners;
    this.aliases = new Aliases(source);
    this.precondition = precondition;
  }

  /** Fills a window unless it has messages, which are newer than any export; true if it did. */
  boolean fill(MemoryScope window, List<Message> messages) {
    return owners.write(
        window,
        (state, change) ->
            new WindowEditor(state, window).slots().isEmpty() && join(state, change, messages));
  }

  /**
   * Adds the messages that an earlier pass has not copied, or that a failed erasure has taken from
   * the copy alone. They go beside those that are there, and so before any that the conversation
   * has gained under its new owner.
   */
  void join(MemoryScope window, List<Message> messages) {
    owners.write(window, (state, change) -> join(state, change, messages));
  }

  /** Returns whether any message was new. */
  private boolean join(OwnerState state, CommitBuilder change, List<Message> messages) {
    precondition.accept(state);
    WindowEditor editor = new WindowEditor(state, change.scope());
    Map<Message, Slot> present = new HashMap<>();
    editor
        .messages()
        .forEach((slot, content) -> present.put(new Message(content, slot.turnId(), 0), slot));
    List<Message> arriving =
        messages.stream().map(message -> renamed(state, change.scope(), message)).toList();
    int next = arriving.size();
    while (next > 0 && !present.containsKey(arriving.get(next - 1))) {
      next--;
    }
    List<Slot> slots = new ArrayList<>(editor.slots());
    int index = 0;
    for (int at = 0; at < arriving.size(); at++) {
      Message message = arriving.get(at);
      if (at < next && present.containsKey(message)) {
        index = slots.indexOf(present.get(message)) + 1;
      } else if (at >= next || isOfShownTurn(message, state, change.scope())) {
        slots.add(
            index++,
            WindowEditor.newSlot(change, message.content(), message.turnId(), List.of())
                .storedAt(messages.get(at).second()));
      }
    }
    boolean isChanged = slots.size() > editor.slots().size();
    editor.set(change, slots);
    return isChanged;
  }

  private static boolean isOfShownTurn(Message message, OwnerState state, MemoryScope window) {
    return message.turnId() != null && !state.episodes().turn(window, message.turnId()).isEmpty();
  }

  void link(MemoryScope conversation, MemoryScope window) {
    owners.write(
        conversation,
        (state, change) -> {
          WindowEditor.link(state, change, window);
          return true;
        });
  }

  /** Returns a message under the id that its turn has in the target, and without its time. */
  private Message renamed(OwnerState state, MemoryScope window, Message message) {
    Predicate<String> taken = turn -> !state.said().turn(window, turn).isEmpty();
    return new Message(
        message.content(),
        message.turnId() == null ? null : aliases.lastTaken(message.turnId(), taken),
        0);
  }
}
