package dev.engram4j.internal.admin;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Notes;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.internal.support.Scopes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds episodes, their notes and fact changes to an owner, a batch to a commit, and skips those
 * that are there already. Nothing is extracted or decided again. Not thread-safe.
 */
final class MemoryCopier {
  private static final int BATCH_ITEMS = 500;
  private static final int BATCH_CHARS = 1_000_000;

  private final OwnerCache owners;
  private final MemoryScope target;
  private final Aliases aliases;
  private final Consumer<OwnerState> precondition;
  private final List<ExportItem.Memory> pending = new ArrayList<>();
  private final Set<String> newFactChanges = new HashSet<>();
  private final boolean skipsErased;

  private final Withholdings withholdings;
  private final Set<String> passedOver = new HashSet<>();

  private long pendingChars;
  private int newEpisodes;

  /** The source's turns that have begun, each with its agent. Others may come before their rest. */
  private final Set<List<Object>> begun = new HashSet<>();

  /** Takes a check of the target's state, which throws to stop a batch from being stored. */
  MemoryCopier(
      OwnerCache owners,
      MemoryScope source,
      MemoryScope target,
      Consumer<OwnerState> precondition,
      boolean skipsErased,
      Withholdings withholdings) {
    this.withholdings = withholdings;
    this.skipsErased = skipsErased;
    this.precondition = precondition;
    this.owners = owners;
    this.target = target;
    this.aliases = new Aliases(source);
  }

  void add(ExportItem.Memory memory) {
    pending.add(memory);
    pendingChars += chars(memory);
    if (pending.size() >= BATCH_ITEMS || pendingChars >= BATCH_CHARS) {
      flush();
    }
  }

  /** Stores what has been added so far. */
  void flush() {
    if (pending.isEmpty()) {
      return;
    }
    Batch batch =
        owners.write(
            target,
            (state, change) -> {
              precondition.accept(state);
              return new Batch(state, change).take(pending);
            });
    pending.clear();
    pendingChars = 0;
    begun.addAll(batch.seen);
    passedOver.addAll(batch.taken);
    newEpisodes += batch.episodes.size();
    newFactChanges.addAll(batch.factChanges);
    if (!batch.recalls.isEmpty()) {
      // The counts get a commit of their own. An erasure restates whatever shared a commit with the
      // erased item, which would count them twice.
      owners.of(batch.owner).upkeep((state, change) -> change.addRecalls(state, batch.recalls));
    }
  }

  /** Returns the source's ids of the items that the target has erased or withheld since. */
  Set<String> passedOver() {
    return passedOver;
  }

  int newEpisodes() {
    return newEpisodes;
  }

  /** Counts the facts that rest on nothing that the target had before. */
  int newFacts() {
    return owners.read(
        target, state -> (int) state.facts().lives().stream().filter(this::isNew).count());
  }

  private boolean isNew(FactHistory history) {
    return history.changes().stream().map(FactChange::id).allMatch(newFactChanges::contains);
  }

  private static long chars(ExportItem.Memory memory) {
    if (memory.entry() instanceof Episode episode) {
      return (long) episode.text().length()
          + episode.metadata().toString().length()
          + memory.notes().map(notes -> notes.text().length()).orElse(0);
    }
    FactChange factChange = (FactChange) memory.entry();
    return (long) factChange.value().length() + factChange.text().length();
  }

  /**
   * Returns whether two episodes with one id are the same message. Equal text or an equal turn
   * suffices, since a correction changes the text and a second import changes the turn id.
   */
  private static boolean isSame(Episode a, Episode b) {
    return a.time().equals(b.time())
        && a.role() == b.role()
        && (a.text().equals(b.text())
            || (a.turnId().equals(b.turnId())
                && a.scope().conversation().equals(b.scope().conversation())));
  }

  /**
   * One attempt at a commit. It changes nothing outside itself, because it is discarded and retried
   * if another writer commits first.
   */
  private final class Batch {
    final MemoryScope owner;
    final Map<String, Episode> episodes = new HashMap<>();
    final Set<String> factChanges = new HashSet<>();
    final Map<Long, Integer> recalls = new HashMap<>();
    final Set<String> taken = new HashSet<>();
    final Set<List<Object>> seen = new HashSet<>();

    private final OwnerState state;
    private final CommitBuilder change;
    private final Map<MemoryEntry, String> copies = new LinkedHashMap<>();
    private final Set<List<Object>> turns = new HashSet<>();
    private final Set<String> withheldFacts;

    Batch(OwnerState state, CommitBuilder change) {
      this.state = state;
      this.change = change;
      this.owner = change.scope();
      this.withheldFacts =
          state.withheld().items(FactChange.class).map(FactChange::id).collect(toSet());
    }

    Batch take(List<ExportItem.Memory> memories) {
      Set<String> withheld = withholdings.onlyIn(state);
      for (ExportItem.Memory memory : memories) {
        if (skipsErased && memory.entry() instanceof MemoryEntry item && isErased(item)) {
          taken.add(item.id());
          continue;
        }
        if (memory.entry() instanceof MemoryEntry item
            && withheld.contains(item instanceof Episode one ? idOf(one) : item.id())) {
          taken.add(item.id());
        }
        long serial =
            memory.entry() instanceof Episode episode
                ? take(episode, memory.notes())
                : take((FactChange) memory.entry());
        if (serial != 0 && memory.recalls() > 0) {
          recalls.put(serial, memory.recalls());
        }
      }
      long size = (long) state.size() + episodes.size() + factChanges.size();
      Limits.atMost("owner " + owner, size, Limits.MEMORIES_PER_OWNER, "memories with these");
      withholdings.write(state, change, copies);
      return this;
    }

    /** A fact does not come back without its message. */
    private boolean isErased(MemoryEntry item) {
      String source = item instanceof FactChange fact ? fact.episodeId() : null;
      return state.progress(OwnerState.erasing(item.scope(), item.id())) > 0
          || (source != null
              && (taken.contains(source) || passedOver.contains(source))
              && !hasEpisode(source));
    }

    private String idOf(Episode arriving) {
      return aliases.firstFree(arriving.id(), name -> isTakenByAnother(name, arriving));
    }

    /** Returns the serial of the copy, or 0 if the target has this episode already. */
    private long take(Episode episode, Optional<Notes> notes) {
      List<Object> key = List.of(episode.turnId(), episode.scope().agent());
      boolean continuesTurn = !seen.add(key) || begun.contains(key);
      String id = idOf(episode);
      if (hasEpisode(id)) {
        return 0;
      }
      String turn =
          continuesTurn
              ? aliases.lastTaken(episode.turnId(), name -> hasTurn(name, episode))
              : aliases.firstFree(
                  episode.turnId(), name -> hasTurn(name, episode) && !isRestOf(name, episode));
      long serial = change.nextSerial();
      Episode copy =
          new Episode(
              serial,
              serial,
              id,
              turn,
              Scopes.moved(episode.scope(), owner),
              episode.role(),
              episode.speaker(),
              episode.kind(),
              episode.text(),
              episode.time(),
              episode.zone(),
              episode.importance(),
              episode.source(),
              episode.metadata(),
              episode.awaitsExtraction(),
              episode.withoutFacts());
      episodes.put(id, copy);
      copies.put(copy, episode.id());
      notes.ifPresent(noted -> copies.put(noted.on(copy, change.nextSerial()), episode.id()));
      turns.add(List.of(turn, episode.scope().agent()));
      return serial;
    }

    /** Returns the serial of the copy, or 0 if the target has this change already. */
    private long take(FactChange fact) {
      if (state.facts().change(fact.id()).isPresent()
          || withheldFacts.contains(fact.id())
          || !factChanges.add(fact.id())) {
        return 0;
      }
      long serial = change.nextSerial();
      String source =
          fact.episodeId() == null ? null : aliases.lastTaken(fact.episodeId(), this::hasEpisode);
      copies.put(fact.at(serial, serial, Scopes.moved(fact.scope(), owner), source), fact.id());
      return serial;
    }

    private boolean isTakenByAnother(String id, Episode arriving) {
      Episode holder = episode(id);
      return holder != null && !isSame(holder, arriving);
    }

    private boolean hasEpisode(String id) {
      return episode(id) != null;
    }

    /** Returns whether a turn is this episode's own, copied earlier and since erased in part. */
    private boolean isRestOf(String turn, Episode arriving) {
      Optional<String> conversation = arriving.scope().conversation();
      List<Episode> rest = state.said().turn(arriving.scope(), turn);
      return conversation.isPresent()
          && rest.stream()
              .anyMatch(
                  other ->
                      other.time().equals(arriving.time())
                          && other.scope().conversation().equals(conversation))
          && rest.stream().noneMatch(other -> other.role() == arriving.role());
    }

    /** Each agent has keys of its own for turns. */
    private boolean hasTurn(String id, Episode arriving) {
      return turns.contains(List.of(id, arriving.scope().agent()))
          || !state.said().turn(arriving.scope(), id).isEmpty();
    }

    private @Nullable Episode episode(String id) {
      return state.said().byId(id).orElseGet(() -> episodes.get(id));
    }
  }
}
