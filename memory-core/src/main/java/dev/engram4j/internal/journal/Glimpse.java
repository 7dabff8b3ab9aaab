package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Deflated;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Outline;
import dev.engram4j.internal.store.format.Outline.Section;
import dev.engram4j.internal.store.format.Packing;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * What a journal's {@link Outline} names for one conversation, with the commits since on top. It
 * takes about as long to read however long the journal is.
 *
 * @param state holds only that conversation's window, what stands, and the newest memories. It
 *     belongs to the caller, and needs no lock.
 * @param sequence the journal's last commit
 * @param erasedAt see {@link Outline#erasedAt}
 */
public record Glimpse(OwnerState state, long sequence, Instant erasedAt) {

  /** Returns the messages of the conversation that this was read for. */
  public Map<Slot, WindowMessage> window(MemoryScope scope) {
    return new WindowEditor(state, scope).messages();
  }

  /** Returns nothing if there is no outline, or none that still holds. */
  static Optional<Glimpse> read(OwnerJournal journal, JournalCodec codec, MemoryScope scope) {
    return blob(journal, Names.OUTLINE_BLOB)
        .map(Outline::fromBytes)
        .flatMap(outline -> read(journal, codec, Scopes.conversationOf(scope), outline));
  }

  private static Optional<Glimpse> read(
      OwnerJournal journal, JournalCodec codec, MemoryScope conversation, Outline outline) {
    Section window =
        outline.windows().getOrDefault(Marker.Reach.conversation(conversation), Section.EMPTY);

    Optional<Collection<List<Entry>>> front =
        blob(journal, Names.frontBlob(outline.sequence()))
            .map(bytes -> Packing.readCommits(Deflated.read(bytes), journal.owner()).values());
    Optional<NavigableMap<Long, List<Entry>>> named =
        new CommitRanges(journal.store(), journal.name(), codec)
            .read((front.isPresent() ? window : outline.standing().plus(window)).commits());
    // Read last, so that the marker of any erasure that has reached those commits is among these.
    Optional<List<Decoded>> later =
        journal
            .store()
            .read(
                journal.name(),
                new Position(outline.sequence(), outline.stamp()),
                OwnerJournal.PAGE)
            .filter(page -> page.size() < OwnerJournal.PAGE)
            .map(page -> codec.decode(outline.sequence() + 1, page));
    if (later.isEmpty()
        || named.isEmpty()
        || later.get().stream().anyMatch(one -> one.failure() != null)) {
      return Optional.empty();
    }

    OwnerState state = new OwnerState(0, new RecentErasures());
    long sequence = outline.sequence();
    List<List<Entry>> commits = new ArrayList<>(named.get().values());
    front.ifPresent(commits::addAll);
    state.apply(sequence, restate(commits, outline.standing(), conversation, window));
    for (Decoded decoded : later.get()) {
      state.apply(++sequence, decoded.commit());
    }
    if (state.outlinesOutdatedAt() > outline.sequence()) {
      return Optional.empty();
    }
    try {
      state.windows().requireFetched(List.of(conversation), slot -> true);
    } catch (WindowTable.Unfetched wanted) {
      state.windows().fetched(wanted, journal.getBlobs(wanted.blobs()));
    }
    return Optional.of(new Glimpse(state, sequence, outline.erasedAt()));
  }

  private static Optional<byte[]> blob(OwnerJournal journal, String key) {
    Optional<byte[]> content = Optional.ofNullable(journal.getBlobs(List.of(key)).get(key));
    if (content.isEmpty()) {
      journal.lacksOutline(true);
    }
    return content;
  }

  /** Returns one commit that holds the outlined items as they stood. */
  private static Commit restate(
      Collection<List<Entry>> commits, Section standing, MemoryScope conversation, Section window) {
    Map<Long, MemoryEntry> items = new TreeMap<>();
    Map<Long, Slot> slots = new HashMap<>();
    for (Entry entry : commits.stream().flatMap(List::stream).toList()) {
      if (entry instanceof WindowChange change && change.conversation().equals(conversation)) {
        change.added().forEach(slot -> slots.put(slot.serial(), slot));
      } else if (entry instanceof MemoryEntry item) {
        items.put(item.serial(), item);
      }
    }
    List<Slot> held = window.serials().stream().filter(slots::containsKey).map(slots::get).toList();
    // The commits may also hold what is withheld.
    Set<Long> named = new HashSet<>(standing.serials());
    held.forEach(slot -> named.add(slot.episode()));
    items.keySet().retainAll(named);
    List<Entry> entries = new ArrayList<>(items.values());
    entries.add(WindowChange.setting(conversation, held));
    return new Commit(null, entries);
  }
}
