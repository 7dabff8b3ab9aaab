package dev.engram4j.internal.chat;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Scopes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the owners of a conversation from its id alone. Each id has a journal of its own, which
 * names their journals as progress entries. Those names are hashes, so nothing here needs erasing.
 */
final class ConversationDirectory {
  private static final int MAX_NAMES = 10_000;

  private final OwnerCache owners;

  /** Spares reading a whole journal to learn whose it is. */
  private final Cache<String, MemoryScope> byJournal =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MAX_NAMES).build();

  ConversationDirectory(OwnerCache owners) {
    this.owners = owners;
  }

  void add(MemoryScope conversation) {
    String id = conversation.conversation().orElseThrow();
    if (conversation.owner().equals(visitorOf(id))) {
      return;
    }
    String name = Names.journal(conversation);
    byJournal.put(name, conversation.owner());
    OwnerJournal listing = owners.of(listingOf(id));
    if (!listing.isLoaded() || listing.readCached(state -> state.progress(name) == 0)) {
      listing.upkeep(
          (state, change) -> {
            if (state.progress(name) == 0) {
              change.add(new Entry.Progress(name, 1));
            }
            return true;
          });
    }
  }

  /** Returns each place with this id that has a window or episodes. */
  List<MemoryScope> find(String id) {
    Stream<MemoryScope> listed =
        owners.read(listingOf(id), OwnerState::tasks).stream()
            .flatMap(name -> Stream.ofNullable(byJournal.get(name, this::ownerOf)));
    return Stream.concat(Stream.of(visitorOf(id)), listed)
        .flatMap(
            owner -> owners.read(owner, state -> placesOf(owner.conversation(id), state)).stream())
        .toList();
  }

  private static List<MemoryScope> placesOf(MemoryScope conversation, OwnerState state) {
    return Stream.of(
            state.windows().conversations().stream(),
            Stream.of(conversation),
            state.said().agents().stream().map(conversation::agent))
        .flatMap(places -> places)
        .filter(place -> place.conversation().equals(conversation.conversation()))
        .distinct()
        .filter(
            place ->
                !state.windows().slots(place).isEmpty()
                    || !state.said().conversation(place).isEmpty())
        .toList();
  }

  private @Nullable MemoryScope ownerOf(String journal) {
    return owners.byName(journal).readRegardless(OwnerState::owner).orElse(null);
  }

  /** Returns the visitor who is named after the id, and so is found without an entry. */
  private static MemoryScope visitorOf(String id) {
    return Scopes.unnamed("", id).owner();
  }

  private static MemoryScope listingOf(String id) {
    return MemoryScope.shared("engram4j:conversation:" + Names.journal(MemoryScope.visitor(id)));
  }
}
