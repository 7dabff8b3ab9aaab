package dev.engram4j.internal.admin;

import dev.engram4j.MemoryScope;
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

  WindowCopier(OwnerCache owners, MemoryScope source) {
    this.owners = owners;
    this.aliases = new Aliases(source);
  }

  /** Fills a window unless it has messages, which are newer than any export; true if it did. */
  boolean fill(MemoryScope window, List<ExportItem.Message> messages) {
    return owners.write(
        window,
        (state, change) -> {
          WindowEditor editor = editor(state, change);
          boolean fills = editor.slots().isEmpty() && !messages.isEmpty();
          if (fills) {
            insert(editor, change, 0, renamed(state, messages));
          }
          return fills;
        });
  }

  /**
   * Adds the messages that an earlier pass has not: after those that it did, and so before any that
   * the conversation has gained under its new owner.
   */
  void join(
      MemoryScope window, List<ExportItem.Message> messages, Consumer<OwnerState> precondition) {
    owners.write(
        window,
        (state, change) -> {
          precondition.accept(state);
          WindowEditor editor = editor(state, change);
          Map<ExportItem.Message, Slot> present = new HashMap<>();
          editor
              .messages()
              .forEach(
                  (slot, message) ->
                      present.put(new ExportItem.Message(message, slot.turnId()), slot));
          List<ExportItem.Message> arriving = renamed(state, messages);
          int next = arriving.size();
          while (next > 0 && !present.containsKey(arriving.get(next - 1))) {
            next--;
          }
          int index =
              next == 0 ? 0 : editor.slots().indexOf(present.get(arriving.get(next - 1))) + 1;
          insert(editor, change, index, arriving.subList(next, arriving.size()));
          return true;
        });
  }

  void link(MemoryScope conversation, MemoryScope window) {
    owners.write(
        conversation,
        (state, change) -> {
          WindowEditor.link(state, change, window);
          return true;
        });
  }

  private static WindowEditor editor(OwnerState state, CommitBuilder change) {
    return new WindowEditor(state, change.scope());
  }

  private List<ExportItem.Message> renamed(OwnerState state, List<ExportItem.Message> messages) {
    Predicate<String> taken = turn -> !state.episodes().turn(turn).isEmpty();
    List<ExportItem.Message> renamed = new ArrayList<>();
    for (ExportItem.Message message : messages) {
      String turn = message.turnId() == null ? null : aliases.lastTaken(message.turnId(), taken);
      renamed.add(new ExportItem.Message(message.content(), turn));
    }
    return renamed;
  }

  private static void insert(
      WindowEditor editor, CommitBuilder change, int index, List<ExportItem.Message> messages) {
    List<Slot> slots = new ArrayList<>(editor.slots().subList(0, index));
    for (ExportItem.Message message : messages) {
      slots.add(WindowEditor.newSlot(change, message.content(), message.turnId(), List.of()));
    }
    slots.addAll(editor.slots().subList(index, editor.slots().size()));
    editor.set(change, slots);
  }
}
