package dev.engram4j.internal.erase;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.store.StoreExtras;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Batches;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.OwnerFailures;
import dev.engram4j.internal.support.Stage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Erases from many owners, a batch at a time, and goes past those that fail. */
public final class BulkErasure {
  /**
   * The store makes a batch durable and scrubs its files once, which is most of an erasure's cost.
   */
  public static final int BATCH = 500;

  /** The most episodes, and commits, of an owner that may share a transaction. */
  private static final int SMALL = 100;

  private static final long GROUP_LOADING_NANOS = 8_000_000;
  private static final Logger log = LoggerFactory.getLogger(BulkErasure.class);

  private final OwnerCache owners;
  private final Eraser eraser;

  /** What a plan has marked as erased. It names the owner only if a marker was written. */
  private record Marked(Counts counts, Optional<MemoryScope> owner) {}

  public BulkErasure(OwnerCache owners, Eraser eraser) {
    this.owners = owners;
    this.eraser = eraser;
  }

  /** Erases every owner of a tenant. */
  public Counts eraseTenant(String tenant) {
    eraser.stopTurns(Names.tenantPrefix(tenant), eraser.now());
    return new Traversal(this::markOwner, this::eraseUnlessEmpty)
        .over(owners.names(Names.tenantPrefix(tenant)), ProgressListener.NONE);
  }

  /**
   * Erases all that is older than a moment from the owners whose journals have a prefix, and stops
   * their older turns.
   */
  public Counts purge(String prefix, Instant before, ProgressListener listener) {
    eraser.stopTurns(prefix, before);
    return purge(owners.names(prefix), before, listener);
  }

  /** Erases all that is older than a moment from these journals. */
  public Counts purge(List<String> journals, Instant before, ProgressListener listener) {
    Plan<Counts> marking = (state, change) -> Overdue.erase(state, change, before);
    return new Traversal(marking, journal -> purgeAlone(journal, before, marking))
        .over(journals, listener);
  }

  /** Marks all of an owner as erased. It suits only one that has no copies elsewhere. */
  private Counts markOwner(OwnerState state, CommitBuilder change) {
    change.mark(new Marker.Everything(eraser.wholeOwner()));
    return Eraser.sizeOf(state);
  }

  private Counts eraseUnlessEmpty(OwnerJournal journal) {
    // A write that failed, or background work that crashed, may have left blobs and no commit.
    boolean hasBlobs = !journal.store().blobKeys(journal.name()).isEmpty();
    return eraser.eraseOwner(journal, state -> hasBlobs || !state.isBlank());
  }

  /**
   * Copies under other owners are as old as their originals, and are purged in their own turn.
   * Linked windows are not: they have no tenant, so a tenant's purge would miss them.
   */
  private Counts purgeAlone(OwnerJournal journal, Instant before, Plan<Counts> marking) {
    List<MemoryScope> windows =
        journal.readRegardless(
            state ->
                state.isWhole()
                        && state.owner().flatMap(MemoryScope::tenant).isPresent()
                        && state.nothingBefore().isBefore(before)
                    ? Eraser.linkedWindows(state)
                    : List.of());
    Counts linked =
        windows.stream()
            .map(
                window ->
                    eraser.inWindow(
                        window,
                        (state, change) ->
                            Erasure.apply(
                                state, change, Overdue.inWindows(state, List.of(window), before))))
            .reduce(Counts.NONE, Counts::plus);
    Marked marked = mark(journal, marking);
    marked.owner().ifPresent(eraser::dropFromHeap);
    ErasureSweeper.finish(journal);
    return marked.counts().plus(linked);
  }

  private static Marked mark(OwnerJournal journal, Plan<Counts> marking) {
    long before = journal.sequence();
    Marked marked =
        journal.upkeep((state, change) -> new Marked(marking.decide(state, change), state.owner()));
    return journal.sequence() == before ? new Marked(marked.counts(), Optional.empty()) : marked;
  }

  /** Returns whether erasing an owner is quick, and touches no other owner. */
  private static boolean fitsGroup(OwnerState state) {
    return state.isWhole()
        && !state.isBlank()
        && state.forwardedTo().isEmpty()
        && state.windows().links().isEmpty()
        && state.episodes().bySerial().size() <= SMALL;
  }

  /**
   * One erasure of many owners. Small ones go in groups, each in two transactions: the markers, and
   * then the sweep, which destroys keys and so must not precede their commit. All others, and a
   * group that fails, go one by one.
   */
  private final class Traversal {
    private final Plan<Counts> marking;
    private final Function<OwnerJournal, Counts> alone;
    private final OwnerFailures failures = new OwnerFailures();
    private Counts total = Counts.NONE;
    private boolean hasTransactions;

    Traversal(Plan<Counts> marking, Function<OwnerJournal, Counts> alone) {
      this.marking = marking;
      this.alone = alone;
    }

    Counts over(List<String> journals, ProgressListener listener) {
      Stage stage = Stage.begin(listener, "Purging", journals.size());
      hasTransactions = StoreExtras.of(owners.store()).tryInTransaction(() -> {});
      for (List<String> batch : Batches.of(journals, BATCH)) {
        StoreExtras.of(owners.store()).inBulk(() -> erase(batch.iterator()));
        stage.advance(batch.size());
      }
      failures.throwIfAny();
      return total;
    }

    private void erase(Iterator<String> names) {
      while (names.hasNext()) {
        // Loading is timed, so that slow keys or a slow disk make for shorter transactions.
        List<OwnerJournal> group = new ArrayList<>();
        long start = System.nanoTime();
        do {
          OwnerJournal journal = owners.byName(names.next());
          if (hasTransactions && fits(journal)) {
            group.add(journal);
          } else {
            eraseAlone(journal);
          }
        } while (names.hasNext() && System.nanoTime() - start < GROUP_LOADING_NANOS);
        if (!group.isEmpty() && !eraseTogether(group)) {
          // Afresh, since these views may hold commits that were rolled back.
          group.forEach(journal -> eraseAlone(owners.byName(journal.name())));
        }
      }
    }

    private boolean fits(OwnerJournal journal) {
      try {
        return journal.readRegardless(BulkErasure::fitsGroup) && journal.sequence() <= SMALL;
      } catch (EngramException e) {
        log.debug("An owner failed to load, and is tried alone.", e);
        return false;
      }
    }

    private void eraseAlone(OwnerJournal journal) {
      total = total.plus(failures.attempt(() -> alone.apply(journal)).orElse(Counts.NONE));
    }

    private boolean eraseTogether(List<OwnerJournal> group) {
      List<Marked> marked = new ArrayList<>();
      if (!commits(() -> group.forEach(journal -> marked.add(mark(journal, this::markInGroup))))) {
        group.forEach(owners::rolledBack);
        return false;
      }
      for (Marked one : marked) {
        total = total.plus(one.counts());
        one.owner().ifPresent(eraser::dropFromHeap);
      }
      return commits(() -> group.forEach(ErasureSweeper::finish));
    }

    private Counts markInGroup(OwnerState state, CommitBuilder change) {
      if (!fitsGroup(state)) {
        throw EngramException.retryable("An owner has changed since it loaded.", null);
      }
      return marking.decide(state, change);
    }

    private boolean commits(Runnable work) {
      try {
        return StoreExtras.of(owners.store()).tryInTransaction(work);
      } catch (EngramException e) {
        log.debug("A group of erasures failed, and is repeated one by one.", e);
        return false;
      }
    }
  }
}
