package dev.engram4j.internal.admin;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.facts.FactHistory;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Limits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Adds episodes and fact changes to an owner, a batch to a commit, and skips those that are there
 * already. Nothing is extracted or decided again. Not thread-safe.
 */
final class MemoryCopier {
  private static final int BATCH_ITEMS = 500;
  private static final int BATCH_CHARS = 1_000_000;

  private final OwnerCache owners;
  private final MemoryScope target;
  private final Aliases aliases;
  private final Consumer<OwnerState> precondition;
  private final List<ExportItem> pending = new ArrayList<>();
  private final Set<String> newFactChanges = new HashSet<>();
  private long pendingChars;
  private int newEpisodes;

  /** The source's id of the last turn seen, whose episodes may go on in the next batch. */
  private @Nullable String openTurn;

  /** Takes a check of the target's state, which throws to stop a batch from being stored. */
  MemoryCopier(
      OwnerCache owners,
      MemoryScope source,
      MemoryScope target,
      Consumer<OwnerState> precondition) {
    this.precondition = precondition;
    this.owners = owners;
    this.target = target;
    this.aliases = new Aliases(source);
  }

  void add(ExportItem memory) {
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
    openTurn = batch.lastTurn;
    newEpisodes += batch.episodes.size();
    newFactChanges.addAll(batch.factChanges);
    if (!batch.recalls.isEmpty()) {
      owners.of(batch.owner).upkeep((state, change) -> addRecalls(state, change, batch.recalls));
    }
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
    return history.statements().stream().map(FactChange::id).allMatch(newFactChanges::contains);
  }

  /**
   * Adds recall counts in a commit of their own. An erasure rewrites whatever shared a commit with
   * the erased item, which would count them twice.
   */
  private static boolean addRecalls(
      OwnerState state, CommitBuilder change, Map<Long, Integer> recalls) {
    Map<Long, Integer> counts = new HashMap<>(recalls);
    counts.keySet().removeIf(serial -> !state.holds(serial));
    if (!counts.isEmpty()) {
      change.add(new Entry.Recalled(counts));
    }
    return true;
  }

  private static long chars(ExportItem memory) {
    if (memory instanceof ExportItem.OfEpisode item) {
      return (long) item.episode().text().length() + item.episode().metadata().toString().length();
    }
    FactChange factChange = ((ExportItem.OfFactChange) memory).factChange();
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
    @Nullable String lastTurn = openTurn;

    private final OwnerState state;
    private final CommitBuilder change;
    private final Set<String> turns = new HashSet<>();

    Batch(OwnerState state, CommitBuilder change) {
      this.state = state;
      this.change = change;
      this.owner = change.scope();
    }

    Batch take(List<ExportItem> memories) {
      for (ExportItem memory : memories) {
        if (memory instanceof ExportItem.OfEpisode item) {
          take(item.episode(), item.recalls());
          lastTurn = item.episode().turnId();
        } else if (memory instanceof ExportItem.OfFactChange item) {
          take(item.factChange(), item.recalls());
        }
      }
      long size = (long) state.size() + episodes.size() + factChanges.size();
      Limits.atMost("owner " + owner, size, Limits.MEMORIES_PER_OWNER, "memories with these");
      return this;
    }

    private void take(Episode episode, int timesRecalled) {
      String id = aliases.firstFree(episode.id(), name -> isTakenByAnother(name, episode));
      if (hasEpisode(id)) {
        return;
      }
      String turn =
          episode.turnId().equals(lastTurn)
              ? aliases.lastTaken(episode.turnId(), this::hasTurn)
              : aliases.firstFree(
                  episode.turnId(), name -> hasTurn(name) && !isRestOf(name, episode));
      Episode copy = change.add(Copies.moved(episode, change.nextSerial(), owner, id, turn));
      episodes.put(id, copy);
      turns.add(turn);
      noteRecalls(copy.serial(), timesRecalled);
    }

    private void take(FactChange factChange, int timesRecalled) {
      if (state.facts().statement(factChange.id()).isEmpty() && factChanges.add(factChange.id())) {
        String source = factChange.episodeId();
        String episodeId = source == null ? null : aliases.lastTaken(source, this::hasEpisode);
        FactChange copy = Copies.moved(factChange, change.nextSerial(), owner, episodeId);
        noteRecalls(change.add(copy).serial(), timesRecalled);
      }
    }

    private void noteRecalls(long serial, int count) {
      if (count > 0) {
        recalls.put(serial, count);
      }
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
      return arriving.scope().conversation().isPresent()
          && state.episodes().turn(arriving.scope(), turn).stream()
              .anyMatch(
                  other ->
                      other.time().equals(arriving.time())
                          && other.scope().conversation().equals(arriving.scope().conversation()))
          && state.episodes().turn(arriving.scope(), turn).stream()
              .noneMatch(other -> other.role() == arriving.role());
    }

    private boolean hasTurn(String id) {
      return turns.contains(id) || !state.episodes().turn(id).isEmpty();
    }

    private @Nullable Episode episode(String id) {
      return state.episodes().byId(id).orElseGet(() -> episodes.get(id));
    }
  }
}
