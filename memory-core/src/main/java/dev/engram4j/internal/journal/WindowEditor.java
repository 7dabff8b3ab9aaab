package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.chat.WindowRules;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and changes one window. Use it only inside a read or write of the owner's journal, which
 * supplies the state.
 */
public final class WindowEditor {

  private final OwnerState state;
  private final MemoryScope conversation;

  public WindowEditor(OwnerState state, MemoryScope scope) {
    this.state = state;
    this.conversation = Scopes.requireConversation(scope);
  }

  /** Returns a window's messages by slot, on a view that has just caught up. */
  public static Map<Slot, WindowMessage> read(OwnerJournal journal, MemoryScope scope) {
    while (true) {
      long seen = journal.sequence();
      Map<Slot, WindowMessage> messages = new LinkedHashMap<>();
      boolean whole =
          journal.readCached(
              state -> {
                WindowEditor window = new WindowEditor(state, scope);
                messages.putAll(window.messages());
                return messages.size() == window.slots().size();
              });
      // A blob is missing if another instance has evicted its message in the meantime.
      if (!whole) {
        journal.catchUp();
      }
      if (whole || journal.sequence() == seen) {
        journal.reweigh();
        return messages;
      }
    }
  }

  /** Records that another window also holds the commit's conversation, unless that is known. */
  public static void link(OwnerState state, CommitBuilder change, MemoryScope window) {
    MemoryScope own = Scopes.conversationOf(change.scope());
    if (!own.equals(window) && !state.windows().isLinked(own, window)) {
      change.add(new WindowLink(change.nextSerial(), own, window));
    }
  }

  public List<Slot> slots() {
    return state.windows().slots(conversation);
  }

  /** Returns the messages by slot, in order, fetching the blobs that have not been read yet. */
  public Map<Slot, WindowMessage> messages() {
    WindowTable table = state.windows();
    table.requireFetched(List.of(conversation), slot -> true);
    Map<Slot, WindowMessage> messages = new LinkedHashMap<>();
    for (Slot slot : slots()) {
      WindowMessage stored = slot.blob() == null ? null : table.cached(slot.blob());
      WindowMessage message = stored == null ? fromEpisode(slot) : stored;
      if (message != null) {
        messages.put(slot, message);
      }
    }
    return messages;
  }

  /**
   * Adds messages and trims the window. A plain message that is also one of the episodes, which
   * must be of the same turn, is stored only there.
   */
  public void append(
      CommitBuilder change,
      List<WindowMessage> messages,
      int maxMessages,
      @Nullable String turnId,
      List<Episode> episodes) {
    record PendingSlot(WindowMessage.Type type, Supplier<Slot> slot) {}
    List<PendingSlot> candidates = new ArrayList<>();
    slots().forEach(slot -> candidates.add(new PendingSlot(slot.type(), () -> slot)));
    messages.forEach(
        message ->
            candidates.add(
                new PendingSlot(message.type(), () -> newSlot(change, message, turnId, episodes))));
    set(
        change,
        WindowRules.trim(candidates, maxMessages, PendingSlot::type).stream()
            .map(kept -> kept.slot().get())
            .toList());
  }

  /** Sets the window to these messages, keeping the slots of those that it holds already. */
  public void replace(CommitBuilder change, List<WindowMessage> messages) {
    set(change, slotsFor(change, messages));
  }

  /** Sets the window to the earlier messages and then those of a turn, which can be retracted. */
  public void replace(
      CommitBuilder change,
      List<WindowMessage> earlier,
      List<WindowMessage> messages,
      @Nullable String turnId,
      List<Episode> episodes) {
    List<Slot> slots = slotsFor(change, earlier);
    messages.forEach(message -> slots.add(newSlot(change, message, turnId, episodes)));
    set(change, slots);
  }

  private List<Slot> slotsFor(CommitBuilder change, List<WindowMessage> messages) {
    Map<WindowMessage, List<Slot>> held = new HashMap<>();
    if (!messages.isEmpty()) {
      messages()
          .forEach(
              (slot, message) ->
                  held.computeIfAbsent(message, same -> new ArrayList<>()).add(slot));
    }
    List<Slot> slots = new ArrayList<>();
    long previous = 0;
    for (WindowMessage message : messages) {
      List<Slot> equal = held.getOrDefault(message, new ArrayList<>());
      long after = previous;
      Optional<Slot> reused =
          equal.stream()
              .filter(slot -> slot.serial() > after)
              .findFirst()
              .or(() -> equal.stream().findFirst());
      reused.ifPresent(equal::remove);
      slots.add(reused.orElseGet(() -> newSlot(change, message, null, List.of())));
      previous = reused.map(Slot::serial).orElse(previous);
    }
    return slots;
  }

  /** Sets the window to these slots, and lets the blobs of all others go. */
  public void set(CommitBuilder change, List<Slot> slots) {
    if (!slots.equals(slots())) {
      change.add(WindowChange.between(conversation, slots(), slots));
      change.deleteBlobs(WindowTable.blobsLeaving(slots(), slots));
    }
  }

  /** Returns a slot for a message, which is stored with the change unless an episode holds it. */
  public static Slot newSlot(
      CommitBuilder change,
      WindowMessage message,
      @Nullable String turnId,
      List<Episode> episodes) {
    Limits.atMost("window's message", message.length(), Limits.WINDOW_MESSAGE_CHARS, "characters");
    long serial = change.nextSerial();
    long episode =
        episodes.stream()
            .filter(same -> message.callIds().isEmpty() && same.text().equals(message.text()))
            .mapToLong(Episode::serial)
            .findFirst()
            .orElse(0);
    boolean isPlain = episode != 0 && message.detail() == null;
    return new Slot(
        serial,
        message.type(),
        turnId,
        episode,
        isPlain ? null : change.putBlob(serial, message),
        episode == 0 ? change.now().getEpochSecond() : 0);
  }

  private @Nullable WindowMessage fromEpisode(Slot slot) {
    // A conversation that starts anew keeps its window, though its episodes are withheld.
    return state
        .stored(slot.episode())
        .map(episode -> WindowMessage.of(slot.type(), episode.text()))
        .orElse(null);
  }
}
