package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One owner's windows, its links to windows elsewhere, and the blobs of those that were read. */
public final class WindowTable {
  private static final int SLOT_BYTES = 260;

  private final Map<MemoryScope, List<Slot>> windows = new LinkedHashMap<>();
  private final Map<List<MemoryScope>, WindowLink> links = new LinkedHashMap<>();

  /** This and the next field spare an erasure from looking through every window. */
  private final Map<Long, MemoryScope> bySlot = new HashMap<>();

  private final Set<MemoryScope> withToolResults = new LinkedHashSet<>();

  /** By blob; empty if that is missing or damaged. */
  private final Map<String, Optional<WindowMessage>> messages = new HashMap<>();

  private long weight;

  /**
   * Interrupts a function that needs messages which are only in the store. The journal fetches them
   * outside the view's lock, and runs the function again.
   */
  static final class Unfetched extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Set<String> blobs;

    private Unfetched(Set<String> blobs) {
      super(null, null, false, false);
      this.blobs = blobs;
    }

    Set<String> blobs() {
      return blobs;
    }
  }

  void apply(WindowChange change) {
    set(change.conversation(), change.applyTo(slots(change.conversation())));
  }

  void add(WindowLink link) {
    links.put(List.of(link.conversation(), link.window()), link);
  }

  void remove(Set<Long> serials) {
    links.values().removeIf(link -> serials.contains(link.serial()));
    for (long serial : serials) {
      MemoryScope conversation = bySlot.get(serial);
      if (conversation != null) {
        set(
            conversation,
            slots(conversation).stream().filter(slot -> !serials.contains(slot.serial())).toList());
      }
    }
  }

  /** Returns the serials of all slots and links. */
  List<Long> serials() {
    return Stream.concat(bySlot.keySet().stream(), links.values().stream().map(WindowLink::serial))
        .toList();
  }

  private void set(MemoryScope conversation, List<Slot> slots) {
    List<Slot> before = slots(conversation);
    if (slots.isEmpty()) {
      windows.remove(conversation);
    } else {
      windows.put(conversation, slots);
    }
    before.forEach(slot -> bySlot.remove(slot.serial()));
    slots.forEach(slot -> bySlot.put(slot.serial(), conversation));
    if (slots.stream().anyMatch(slot -> slot.type() == WindowMessage.Type.TOOL)) {
      withToolResults.add(conversation);
    } else {
      withToolResults.remove(conversation);
    }
    weight += (long) SLOT_BYTES * (slots.size() - before.size());
    if (!messages.isEmpty()) {
      for (String blob : blobsLeaving(before, slots)) {
        Optional<WindowMessage> gone = messages.remove(blob);
        weight -= gone == null ? 0 : weigh(gone);
      }
    }
  }

  /** Returns the blobs that the first slots name and the second do not. */
  static Set<String> blobsLeaving(List<Slot> before, List<Slot> after) {
    Set<String> blobs = new HashSet<>();
    before.stream().filter(slot -> slot.blob() != null).forEach(slot -> blobs.add(slot.blob()));
    after.forEach(slot -> blobs.remove(slot.blob()));
    return blobs;
  }

  /** Returns a window's slots. The scope must have no topic. */
  public List<Slot> slots(MemoryScope conversation) {
    return windows.getOrDefault(conversation, List.of());
  }

  /** Returns the conversations that have a window. */
  public Set<MemoryScope> conversations() {
    return Collections.unmodifiableSet(windows.keySet());
  }

  /** Returns the conversations whose window holds a tool's result. */
  public Set<MemoryScope> withToolResults() {
    return Collections.unmodifiableSet(withToolResults);
  }

  public Collection<WindowLink> links() {
    return Collections.unmodifiableCollection(links.values());
  }

  boolean isLinked(MemoryScope conversation, MemoryScope window) {
    return links.containsKey(List.of(conversation, window));
  }

  boolean hasSlot(long serial) {
    return bySlot.containsKey(serial);
  }

  /** Returns whether a window names a blob. */
  public boolean names(String blob) {
    MemoryScope conversation = bySlot.get(Names.serialOfBlob(blob));
    return conversation != null
        && slots(conversation).stream().anyMatch(slot -> blob.equals(slot.blob()));
  }

  /** Makes sure that {@link #cached} can answer for the chosen slots of these windows. */
  public void requireFetched(Collection<MemoryScope> conversations, Predicate<Slot> chosen) {
    Set<String> unfetched = new HashSet<>();
    for (MemoryScope conversation : conversations) {
      for (Slot slot : slots(conversation)) {
        if (slot.blob() != null && !messages.containsKey(slot.blob()) && chosen.test(slot)) {
          unfetched.add(slot.blob());
        }
      }
    }
    if (!unfetched.isEmpty()) {
      throw new Unfetched(unfetched);
    }
  }

  /** Returns a fetched message, or null if its blob is missing or damaged. */
  public @Nullable WindowMessage cached(String blob) {
    return messages.getOrDefault(blob, Optional.empty()).orElse(null);
  }

  /** Takes the blobs that were asked for, except those that have left their window meanwhile. */
  void fetched(Unfetched wanted, Map<String, byte[]> contents) {
    for (String blob : wanted.blobs) {
      if (names(blob)) {
        cache(blob, Optional.ofNullable(contents.get(blob)).flatMap(WindowMessageCodec::read));
      }
    }
  }

  void cache(String blob, Optional<WindowMessage> message) {
    if (messages.putIfAbsent(blob, message) == null) {
      weight += weigh(message);
    }
  }

  long weight() {
    return weight + 2L * SLOT_BYTES * (links.size() + windows.size());
  }

  private static long weigh(Optional<WindowMessage> message) {
    return SLOT_BYTES + 2 * message.map(WindowMessage::length).orElse(0L);
  }
}
