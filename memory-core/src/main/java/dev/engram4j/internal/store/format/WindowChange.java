package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A change to a window. It holds no text, so that an evicted message leaves the store with its
 * blob.
 *
 * @param reset whether all earlier slots go
 * @param dropped the serials of the slots that go
 * @param added the slots that follow those that stay
 */
public record WindowChange(
    MemoryScope conversation, boolean reset, List<Long> dropped, List<Slot> added)
    implements Entry {

  /**
   * One message of a window.
   *
   * @param turnId the turn that added it, unless it was saved outside any
   * @param episode the serial of the episode with the message's text, or 0. It stands in for the
   *     blob, if the message needs none or the store has lost it.
   * @param second when it was stored, in epoch seconds, if it has no episode; 0 if that is not
   *     known
   */
  public record Slot(
      long serial,
      WindowMessage.Type type,
      @Nullable String turnId,
      long episode,
      @Nullable String blob,
      long second) {
    /** Returns this slot with the time of the one that it replaces, if that had one. */
    public Slot storedAt(long earlier) {
      return earlier == 0 ? this : new Slot(serial, type, turnId, episode, blob, earlier);
    }
  }

  /** Returns the change that sets a window, whatever it held. */
  public static WindowChange setting(MemoryScope conversation, List<Slot> slots) {
    return new WindowChange(conversation, true, List.of(), slots);
  }

  /** Returns the smallest change that turns one list of slots into another. */
  public static WindowChange between(
      MemoryScope conversation, List<Slot> before, List<Slot> after) {
    List<Long> dropped = new ArrayList<>();
    int kept = 0;
    for (Slot slot : before) {
      if (kept < after.size() && after.get(kept).equals(slot)) {
        kept++;
      } else {
        dropped.add(slot.serial());
      }
    }
    return kept == 0
        ? setting(conversation, after)
        : new WindowChange(
            conversation, false, dropped, List.copyOf(after.subList(kept, after.size())));
  }

  /** Returns the slots after this change. */
  public List<Slot> applyTo(List<Slot> before) {
    List<Slot> after = new ArrayList<>(reset ? List.of() : before);
    Set<Long> gone = new HashSet<>(dropped);
    after.removeIf(slot -> gone.contains(slot.serial()));
    after.addAll(added);
    return List.copyOf(after);
  }
}
