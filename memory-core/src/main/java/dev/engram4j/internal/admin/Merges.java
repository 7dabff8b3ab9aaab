package dev.engram4j.internal.admin;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Origin;
import dev.engram4j.Tally;
import dev.engram4j.admin.ProgressListener;
import dev.engram4j.internal.admin.ExportItem.Memory;
import dev.engram4j.internal.admin.RecentMerges.Merge;
import dev.engram4j.internal.erase.BulkErasure;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.erase.Repetition;
import dev.engram4j.internal.facts.FactKey;
import dev.engram4j.internal.facts.FactLedger;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves one owner into another: marks the source, copies it by id, and erases it once a copy has
 * missed nothing. Whichever step is cut short, running all three again loses and doubles nothing.
 *
 * <p>Until then the source works as before and sees nothing of the target. Each write to it is
 * carried over, and each erasure reaches the copies.
 */
public final class Merges {
  private static final Logger log = LoggerFactory.getLogger(Merges.class);
  private static final int MAX_PASSES = 200;

  private final OwnerCache owners;
  private final Eraser eraser;
  private final KeyRules rules;
  private final RecentMerges recent = new RecentMerges();

  /** The source as one pass copies it. */
  private record CopyPass(
      Optional<MemoryScope> target, long incarnation, long sequence, Snapshot snapshot) {
    CopyPass(OwnerState source, long sequence) {
      this(source.forwardedTo(), source.incarnation(), sequence, Snapshot.of(source));
    }

    boolean missedNothing(OwnerState source) {
      return source.incarnation() == incarnation && source.commits().from(sequence + 1).isEmpty();
    }
  }

  /** Ends a pass whose snapshot may hold what has been erased since. */
  private static final class Outdated extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Outdated() {
      super(null, null, false, false);
    }
  }

  public Merges(OwnerCache owners, Eraser eraser, KeyRules rules) {
    this.owners = owners;
    this.eraser = eraser;
    this.rules = rules;
  }

  public RecentMerges recent() {
    return recent;
  }

  public Tally merge(MemoryScope from, MemoryScope into) {
    requireMergeable(Scopes.requireOwner(from), Scopes.requireOwner(into));
    OwnerJournal source = owners.settled(from);
    source.upkeep(
        (state, change) -> {
          if (!state.isBlank() && !state.forwardedTo().equals(Optional.of(into))) {
            change.add(new Entry.Forward(into));
          }
          return true;
        });
    recent.add(new Merge(from, into, owners.now(from).time(), Optional.empty()));
    owners.settled(from);
    Counts moved = Counts.NONE;
    for (int passes = 0; passes < MAX_PASSES; passes++) {
      Optional<CopyPass> copied = copy(source);
      if (copied.isEmpty()) {
        // An earlier attempt may have got as far as the erasure's marker.
        ErasureSweeper.finish(source);
        OwnerJournal target = owners.of(into);
        if (target.read(state -> !state.erasures().isEmpty())) {
          ErasureSweeper.deleteLeftovers(target);
        }
        recent.add(new Merge(from, into, owners.now(from).time(), source.position()));
        return moved;
      }
      moved = copied.get().snapshot().size();
      eraser.eraseMerged(source, copied.get()::missedNothing);
    }
    throw keptChanging(from);
  }

  /** Returns whether the store has lost the latest merge of this instance. */
  public boolean hasLostLatest() {
    return recent.latest().filter(this::isLost).isPresent();
  }

  /** Makes up for this instance's merges that the store has lost. */
  public void repeatLost() {
    for (Merge merge : recent.all()) {
      if (isLost(merge)) {
        repeat(merge);
        recent.remove(merge);
      }
    }
  }

  private boolean isLost(Merge merge) {
    return merge
        .end()
        .filter(end -> owners.store().read(Names.journal(merge.from()), end, 1).isEmpty())
        .isPresent();
  }

  /**
   * What the target has erased since goes from the source first, or the merge would bring it back.
   */
  private void repeat(Merge merge) {
    OwnerJournal source = owners.settled(merge.from());
    OwnerJournal target = owners.of(merge.into());
    target.catchUp();
    Repetition.applyElsewhere(source, target.erasuresAfter(merge.time()));
    eraser
        .purgedUpTo(merge.from())
        .ifPresent(
            before ->
                new BulkErasure(owners, eraser)
                    .purge(List.of(source.name()), before, ProgressListener.NONE));
    if (source.read(
        state -> state.stored(Episode.class).noneMatch(one -> one.time().isAfter(merge.time())))) {
      var unused = merge(merge.from(), merge.into());
    } else {
      log.warn(
          "The store has lost the merge of {} into {}. The first has chatted since, so merge them again only if that is the same person.",
          merge.from(),
          merge.into());
    }
  }

  /** Copies a write to the target. If that fails, the merge's next pass takes it along. */
  public void carryOver(OwnerJournal source) {
    try {
      var unused = copy(source);
    } catch (EngramException e) {
      log.warn(
          "A write of {} waits for its merge to be run again. {}", source.owner(), e.getMessage());
    }
  }

  /**
   * Copies the source as it stands, unless it is not being merged. Each erasure in the source is
   * followed by one in the target. So if the target gains an erasure meanwhile, the snapshot may
   * hold erased items, and the copying starts over.
   */
  private Optional<CopyPass> copy(OwnerJournal source) {
    for (int attempt = 0; attempt < MAX_PASSES; attempt++) {
      Optional<MemoryScope> into = source.read(OwnerState::forwardedTo);
      if (into.isEmpty()) {
        return Optional.empty();
      }
      OwnerJournal target = owners.of(into.get());
      Since since = target.read(state -> target.since(Instant.EPOCH, true));
      CopyPass pass = source.read(state -> new CopyPass(state, source.sequence()));
      try {
        if (pass.target().equals(into)) {
          copy(source, pass.snapshot(), into.get(), state -> requireNoErasure(state, since));
          return Optional.of(pass);
        }
      } catch (Outdated e) {
        log.debug("The merge of {} met an erasure, and starts over.", source.owner());
      }
    }
    throw keptChanging(source.owner());
  }

  private static void requireNoErasure(OwnerState target, Since since) {
    if (target.erasures().reached(Marker.Reach.ANY_ITEM, since, Instant.EPOCH)) {
      throw new Outdated();
    }
  }

  private static EngramException keptChanging(MemoryScope source) {
    return EngramException.retryable(source + " kept changing during its merge. Try again.", null);
  }

  private void copy(
      OwnerJournal source, Snapshot snapshot, MemoryScope into, Consumer<OwnerState> precondition) {
    Withholdings withholdings = new Withholdings(source.owner());
    snapshot.hidden().forEach(withholdings::add);
    MemoryCopier memories =
        new MemoryCopier(owners, source.owner(), into, precondition, false, withholdings);
    owners
        .read(into, target -> admitted(snapshot.memories(), target.facts()))
        .forEach(memories::add);
    memories.flush();
    withholdings.catchUp(into, eraser, memories.passedOver(), precondition);
    WindowCopier windows = new WindowCopier(owners, source.owner(), precondition);
    for (MemoryScope window : snapshot.windows()) {
      windows.join(Scopes.moved(window, into), Snapshot.messages(source, window));
    }
    for (WindowLink link : snapshot.links()) {
      boolean movesToo = link.window().owner().equals(source.owner());
      windows.link(
          Scopes.moved(link.conversation(), into),
          movesToo ? Scopes.moved(link.window(), into) : link.window());
    }
  }

  /**
   * Returns the memories that may be merged. A change to a key that the target has locked is merged
   * only if the application made it, and has not set that key for the target itself.
   */
  private List<Memory> admitted(List<Memory> memories, FactLedger target) {
    Set<String> arriving =
        memories.stream()
            .map(Memory::entry)
            .filter(FactChange.class::isInstance)
            .map(entry -> ((FactChange) entry).id())
            .collect(toSet());
    // What an earlier pass of this merge has copied is not the target's own.
    Set<String> setInTarget =
        target.changes().values().stream()
            .filter(change -> change.asserts() && change.origin() == Origin.APPLICATION)
            .filter(change -> !arriving.contains(change.id()))
            .map(change -> FactKey.letters(change.key()))
            .collect(toSet());
    return memories.stream()
        .filter(
            memory ->
                !(memory.entry() instanceof FactChange change)
                    || !rules.isLocked(target, change.key())
                    || (change.origin() == Origin.APPLICATION
                        && !setInTarget.contains(FactKey.letters(change.key()))))
        .toList();
  }

  private void requireMergeable(MemoryScope from, MemoryScope into) {
    if (from.equals(into)) {
      throw new IllegalArgumentException("An owner cannot be merged into itself: " + from + ".");
    }
    if (!from.tenant().equals(into.tenant())) {
      throw new IllegalArgumentException(
          "A merge stays within a tenant, and %s and %s are of different ones. Export and import instead."
              .formatted(from, into));
    }
    Optional<MemoryScope> onward = owners.read(into, OwnerState::forwardedTo);
    if (onward.isPresent()) {
      throw new IllegalStateException(
          "The merge of %s into %s is not finished. Run it again first."
              .formatted(into, onward.get()));
    }
  }
}
