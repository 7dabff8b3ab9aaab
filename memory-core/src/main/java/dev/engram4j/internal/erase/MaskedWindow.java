package dev.engram4j.internal.erase;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A window from whose messages some mentions are to go.
 *
 * @param replacements by slot. A message keeps only its text, since its details may hold the
 *     mention.
 * @param dropped the exchanges with a tool round that has a mention, which cannot be edited
 */
record MaskedWindow(
    MemoryScope conversation,
    List<Slot> slots,
    Map<Slot, WindowMessage> replacements,
    Set<Slot> dropped) {
  private static final Pattern ESCAPE = Pattern.compile("\\\\+[nrt]");

  /** Returns nothing if the window has no mention. */
  static Optional<MaskedWindow> of(OwnerState state, MemoryScope conversation, Mentions mentions) {
    WindowEditor window = new WindowEditor(state, conversation);
    Map<Slot, WindowMessage> replacements = new HashMap<>();
    Set<Slot> toolRounds = new HashSet<>();
    window
        .messages()
        .forEach(
            (slot, message) -> {
              String text = requireNonNullElse(message.text(), "");
              String all =
                  ESCAPE
                      .matcher(text + " " + requireNonNullElse(message.detail(), ""))
                      .replaceAll(" ");
              if (mentions.areIn(text, slot.turnId()) || mentions.areIn(all, slot.turnId())) {
                if (message.callIds().isEmpty()
                    && message.type() != WindowMessage.Type.TOOL
                    && !text.isBlank()) {
                  replacements.put(
                      slot, WindowMessage.of(message.type(), mentions.mask(text, slot.turnId())));
                } else {
                  toolRounds.add(slot);
                }
              }
            });
    Set<Slot> dropped = new HashSet<>(toolRounds);
    WindowSlotFinder.exchanges(window.slots()).stream()
        .filter(exchange -> !Collections.disjoint(exchange, toolRounds))
        .forEach(dropped::addAll);
    return replacements.isEmpty() && dropped.isEmpty()
        ? Optional.empty()
        : Optional.of(new MaskedWindow(conversation, window.slots(), replacements, dropped));
  }

  /** Returns the slots that are erased. */
  List<Slot> changed() {
    return Stream.concat(replacements.keySet().stream(), dropped.stream()).toList();
  }

  /** Sets the window, less the slots that the rest of the erasure takes. */
  void writeTo(CommitBuilder change, Set<Long> leaving, List<Episode> rewritten) {
    List<Slot> kept = new ArrayList<>();
    for (Slot slot : slots) {
      WindowMessage replacement = replacements.get(slot);
      if (!leaving.contains(slot.serial()) && !dropped.contains(slot)) {
        List<Episode> ofTurn =
            rewritten.stream().filter(episode -> episode.turnId().equals(slot.turnId())).toList();
        kept.add(
            replacement == null
                ? slot
                : WindowEditor.newSlot(change, replacement, slot.turnId(), ofTurn)
                    .storedAt(slot.second()));
      }
    }
    change.add(WindowChange.setting(conversation, kept));
  }
}
