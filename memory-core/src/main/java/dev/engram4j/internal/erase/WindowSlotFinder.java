package dev.engram4j.internal.erase;

import dev.engram4j.MemoryScope;
import dev.engram4j.Role;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.WindowEditor;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Finds episodes in a window. They leave it as whole exchanges, from one user's message up to the
 * next, since an answer repeats its question and roles must keep alternating.
 */
final class WindowSlotFinder {
  /** Below this length, a text inside a longer message is likely to be chance. */
  private static final int TELLING_CHARS = 12;

  private WindowSlotFinder() {}

  /**
   * Returns the slots that hold any of the episodes. A message that a turn added is known by that
   * turn; one that the application saved itself is known only by its text.
   *
   * @param lastOnly whether the same words said earlier stay
   */
  static List<Slot> holding(
      OwnerState state,
      MemoryScope conversation,
      List<Episode> erased,
      UnaryOperator<String> redactor,
      boolean lastOnly) {
    if (erased.isEmpty()) {
      return List.of();
    }
    // A retracted turn is matched by the user's message, since a short answer such as "OK" may also
    // belong to a later turn.
    List<Episode> questions =
        erased.stream().filter(episode -> episode.role() == Role.USER).toList();
    List<Episode> episodes = lastOnly && !questions.isEmpty() ? questions : erased;
    Map<Slot, WindowMessage> window = new WindowEditor(state, conversation).messages();
    List<Slot> found = new ArrayList<>();
    List<List<Slot>> matching = new ArrayList<>();
    for (List<Slot> exchange : exchanges(window.keySet())) {
      for (Slot slot : exchange) {
        if (episodes.stream().anyMatch(episode -> episode.turnId().equals(slot.turnId()))) {
          found.add(slot);
        }
      }
      if (exchange.stream()
          .anyMatch(slot -> slot.turnId() == null && says(window.get(slot), episodes, redactor))) {
        matching.add(exchange);
      }
    }
    matching.stream().skip(lastOnly ? Math.max(0, matching.size() - 1) : 0).forEach(found::addAll);
    return found;
  }

  static List<List<Slot>> exchanges(Collection<Slot> slots) {
    List<List<Slot>> exchanges = new ArrayList<>();
    for (Slot slot : slots) {
      if (slot.type() == WindowMessage.Type.SYSTEM) {
        continue;
      }
      if (slot.type() == WindowMessage.Type.USER || exchanges.isEmpty()) {
        exchanges.add(new ArrayList<>());
      }
      exchanges.get(exchanges.size() - 1).add(slot);
    }
    return exchanges;
  }

  private static boolean says(
      @Nullable WindowMessage message,
      Collection<Episode> episodes,
      UnaryOperator<String> redactor) {
    if (message == null || message.text() == null) {
      return false;
    }
    String text = redactor.apply(message.text());
    return episodes.stream()
        .filter(
            episode -> (episode.role() == Role.USER) == (message.type() == WindowMessage.Type.USER))
        .anyMatch(
            episode ->
                episode.text().length() < TELLING_CHARS
                    ? text.equals(episode.text())
                    : text.contains(episode.text()));
  }
}
