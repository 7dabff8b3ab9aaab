package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.JournalCodec.Decoded;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Outline;
import dev.engram4j.internal.store.format.Outline.Section;
import dev.engram4j.internal.store.format.WindowChange;
import dev.engram4j.internal.store.format.WindowChange.Slot;
import dev.engram4j.internal.support.Scopes;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.spi.store.Position;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * What a journal's {@link Outline} names for one conversation, with the commits since on top. It
 * takes about as long to read however long the journal is.
 *
 * @param state holds only that conversation's window and the pinned facts correctly. It belongs to
 *     the caller, and needs no lock.
 * @param sequence the journal's last commit
 * @param erasedAt see {@link Outline#erasedAt}
 */
public record Glimpse(OwnerState state, long sequence, Instant erasedAt) {
  /** Commits this near to each other are read in one call, with those between them. */
  private static final int NEAR = 16;

  /** Returns the messages of the conversation that this was read for. */
  public Map<Slot, WindowMessage> window(MemoryScope scope) {
    return new WindowEditor(state, scope).messages();
  }

  /** Returns nothing if there is no outline, or none that still holds. */
  static Optional<Glimpse> read(OwnerJournal journal, JournalCodec codec, MemoryScope scope) {
    return Optional.ofNullable(
            journal.getBlobs(List.of(Names.OUTLINE_BLOB)).get(Names.OUTLINE_BLOB))
        .map(Outline::fromBytes)
        .flatMap(outline -> read(journal, codec, Scopes.conversationOf(scope), outline));
  }

  private static Optional<Glimpse> read(
      OwnerJournal journal, JournalCodec codec, MemoryScope conversation, Outline outline) {
    Section window =
        outline.windows().getOrDefault(Marker.Reach.conversation(conversation), Section.EMPTY);
    List<Decoded> named = commits(journal, codec, outline.standing().plus(window).commits());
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
        || named.stream().anyMatch(one -> one.failure() != null)
        || later.get().stream().anyMatch(one -> one.failure() != null)) {
      return Optional.empty();
    }

    OwnerState state = new OwnerState(0, new RecentErasures());
    long sequence = outline.sequence();
    state.apply(sequence, restate(named, outline.standing(), conversation, window));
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

  private static List<Decoded> commits(
      OwnerJournal journal, JournalCodec codec, List<Long> sequences) {
    List<Decoded> commits = new ArrayList<>();
    NavigableSet<Long> left = new TreeSet<>(sequences);
    while (!left.isEmpty()) {
      long first = left.first();
      long last = first;
      while (!left.isEmpty() && left.first() <= last + NEAR) {
        last = Objects.requireNonNull(left.pollFirst());
      }
      int count = Math.toIntExact(last - first + 1);
      commits.addAll(codec.decode(first, journal.store().read(journal.name(), first, count)));
    }
    return commits;
  }

  /** Returns one commit that holds the outlined items as they stood. */
  private static Commit restate(
      List<Decoded> commits, Section standing, MemoryScope conversation, Section window) {
    Set<Long> facts = Set.copyOf(standing.serials());
    List<Entry> entries = new ArrayList<>();
    Map<Long, Slot> slots = new HashMap<>();
    for (Decoded decoded : commits) {
      for (Entry entry : decoded.commit().entries()) {
        if (entry instanceof WindowChange change && change.conversation().equals(conversation)) {
          change.added().forEach(slot -> slots.put(slot.serial(), slot));
        } else if (entry instanceof Episode
            || (entry instanceof FactChange change && facts.contains(change.serial()))) {
          entries.add(entry);
        }
      }
    }
    entries.add(
        WindowChange.setting(
            conversation,
            window.serials().stream().filter(slots::containsKey).map(slots::get).toList()));
    return new Commit(null, entries);
  }
}
