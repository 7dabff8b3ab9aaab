package dev.engram4j.internal.erase;

import dev.engram4j.Forgetting;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Plan;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/**
 * Takes a selection, or a whole owner, from every journal that holds it. Copies under other owners
 * go first, so that an erasure cut short can still find them when it is run again.
 */
public final class Eraser {

  private final OwnerCache owners;
  private final Consumer<MemoryScope> forgetQueries;
  private final Clock clock;

  private final Horizons horizons;

  /** What a write has taken, what a merge may have copied of that, and what its plan returned. */
  private record Applied<R>(
      Selection selection, Counts counts, Optional<Originals> copied, R result) {}

  public Eraser(
      OwnerCache owners, Horizons horizons, Consumer<MemoryScope> forgetQueries, Clock clock) {
    this.horizons = horizons;
    this.owners = owners;
    this.forgetQueries = forgetQueries;
    this.clock = clock;
  }

  /** Returns what a function selects, with its copies, and changes nothing. */
  public Forgetting preview(MemoryScope scope, Function<OwnerState, Selection> pick) {
    return owners.read(
        scope, state -> Preview.of(this, scope, state, Copies.add(state, pick.apply(state))));
  }

  /** Takes what a function selects, with its copies. */
  public Counts take(MemoryScope scope, Function<OwnerState, Selection> pick) {
    return run(owners.settled(scope), pick, true, (state, change) -> true).counts();
  }

  /**
   * Takes a selection in the same commit as what a plan adds in its place. A merge's copy goes only
   * once that is stored, so that a failure cannot lose both.
   */
  public <T> T replace(MemoryScope scope, Function<OwnerState, Selection> pick, Plan<T> then) {
    return run(owners.settled(scope), pick, false, then).result();
  }

  /** Erases a conversation, in every service if the scope names no agent. */
  public Counts eraseInEachService(MemoryScope scope) {
    MemoryScope conversation = Scopes.requireConversation(scope);
    return owners.read(conversation, state -> placesOf(conversation, state)).stream()
        .map(this::eraseConversation)
        .reduce(Counts.NONE, Counts::plus);
  }

  /** Erases a conversation with its window, and the windows that other owners hold for it. */
  public Counts eraseConversation(MemoryScope scope) {
    return take(scope, state -> Selections.conversation(state, Scopes.requireConversation(scope)));
  }

  /** Erases an owner, and the windows that it links to. Nothing of it need be readable. */
  public Counts eraseOwner(MemoryScope owner) {
    return eraseOwner(owners.of(Scopes.requireOwner(owner)), state -> true);
  }

  /** Erases the source of a merge, if its state passes a test at that very moment. */
  public void eraseMerged(OwnerJournal journal, Predicate<OwnerState> isCopied) {
    eraseJournal(journal, Reach.NONE, isCopied);
  }

  /** Erases a window that another owner holds. */
  public Counts eraseWindow(MemoryScope window) {
    return inWindow(
        window,
        (state, change) -> Erasure.apply(state, change, Selections.window(window, Fate.TIDY)));
  }

  /**
   * Returns whether a turn's owner, its conversation or the turn itself was erased since it began.
   */
  public boolean stops(OwnerState state, MemoryScope scope, String turnId, Since since) {
    Instant now = now();
    return LongStream.of(Reach.OWNER, Reach.conversation(scope), Reach.turn(scope, turnId))
            .anyMatch(target -> state.erasures().reached(target, since, now))
        || horizons.stop(scope, since.time(), now);
  }

  /** Returns the latest moment up to which a purge or its tenant's erasure has covered an owner. */
  public Optional<Instant> purgedUpTo(MemoryScope owner) {
    horizons.catchUp();
    return horizons.of(owner).max(Comparator.naturalOrder());
  }

  /** Counts all that an owner holds. */
  public static Counts sizeOf(OwnerState state) {
    Selection withheld =
        new Selection(Fate.ERASE).add(state.withheld().items(FactChange.class).toList());
    return new Counts(
        state.said().bySerial().size(),
        state.facts().lives().size() + Preview.factsOf(state, withheld).size(),
        state.windows().conversations().size());
  }

  Instant now() {
    return clock.instant();
  }

  /** Stops the turns that began before a moment, of the owners whose journals have a prefix. */
  void stopTurns(String prefix, Instant before) {
    horizons.raise(prefix, before);
    owners.dropOffline();
  }

  void dropFromHeap(MemoryScope owner) {
    forgetQueries.accept(owner);
    owners.evict(owner);
  }

  /** Returns the reach of an erasure of a whole owner, which stops all of its turns. */
  Reach wholeOwner() {
    return new Reach(now(), Set.of(Reach.OWNER));
  }

  /** Erases an owner if its state passes a test, and in any case its copies elsewhere. */
  Counts eraseOwner(OwnerJournal journal, Predicate<OwnerState> when) {
    Counts linked =
        journal.readRegardless(Eraser::linkedWindows).stream()
            .map(this::eraseWindow)
            .reduce(Counts.NONE, Counts::plus);
    journal.readRegardless(state -> Originals.of(state, any -> true)).ifPresent(this::eraseCopies);
    return linked.plus(eraseJournal(journal, wholeOwner(), when));
  }

  /**
   * Erases from a linked window. If its owner is a visitor and cannot be read, all of that goes.
   */
  Counts inWindow(MemoryScope window, Plan<Counts> erasure) {
    OwnerJournal journal = owners.of(window);
    owners.trySettle(journal.name());
    if (window.ownerKind() == MemoryScope.OwnerKind.VISITOR
        && !journal.readRegardless(OwnerState::isWhole)) {
      return eraseJournal(journal, Reach.NONE, state -> true);
    }
    Counts erased = journal.upkeep(erasure);
    sweep(journal);
    return erased;
  }

  static List<MemoryScope> linkedWindows(OwnerState state) {
    return state.windows().links().stream().map(WindowLink::window).distinct().toList();
  }

  /** The copies that a merge has made are erased before and after, since it may copy in between. */
  private <T> Applied<T> run(
      OwnerJournal journal,
      Function<OwnerState, Selection> pick,
      boolean copiesFirst,
      Plan<T> then) {
    Plan<Applied<T>> plan =
        (state, change) -> {
          Selection selection = pick.apply(state);
          Counts counts = Erasure.apply(state, change, selection);
          Optional<Originals> copied = Originals.of(state, change.erased()::contains);
          return new Applied<>(selection, counts, copied, then.decide(state, change));
        };
    List<WindowLink> links = journal.read(state -> List.copyOf(state.windows().links()));
    Counts linked = Counts.NONE;
    if (!links.isEmpty() || journal.readCached(OwnerState::forwardedTo).isPresent()) {
      Applied<T> ahead = journal.readCached(state -> journal.preview(state, plan));
      for (WindowLink link : links) {
        linked =
            linked.plus(
                inWindow(
                    link.window(),
                    (state, change) -> Erasure.applyTo(link, state, change, ahead.selection())));
      }
      ahead.copied().filter(any -> copiesFirst).ifPresent(this::eraseCopies);
    }
    Applied<T> taken = journal.upkeep(plan);
    taken.copied().ifPresent(this::eraseCopies);
    // A turn waits for a withholding, so the background deletes the messages that it has replaced.
    if (taken.selection().fate != Fate.HIDE) {
      sweep(journal);
    }
    if (taken.copied().isPresent()) {
      // Any write makes the merge copy what is new, such as the replacement in a correction.
      journal.write(journal.owner(), (state, change) -> true);
    }
    return new Applied<>(
        taken.selection(), taken.counts().plus(linked), taken.copied(), taken.result());
  }

  /** Erases all that is in one journal, and nothing that it links to. */
  private Counts eraseJournal(OwnerJournal journal, Reach reach, Predicate<OwnerState> when) {
    record Erased(Counts counts, Optional<MemoryScope> owner, Optional<Originals> copied) {}
    Erased erased =
        journal.upkeepRegardless(
            (state, change) -> {
              if (when.test(state)) {
                change.mark(new Marker.Everything(reach));
              }
              return new Erased(
                  sizeOf(state),
                  state.owner(),
                  reach.equals(Reach.NONE) ? Optional.empty() : Originals.of(state, any -> true));
            });
    erased.copied().ifPresent(this::eraseCopies);
    erased.owner().filter(owner -> !owner.equals(journal.owner())).ifPresent(this::dropFromHeap);
    sweep(journal);
    return erased.counts();
  }

  private void eraseCopies(Originals originals) {
    take(originals.target(), originals::copiesIn);
  }

  private void sweep(OwnerJournal journal) {
    forgetQueries.accept(journal.owner());
    ErasureSweeper.finish(journal);
  }

  /** Returns a conversation, and the same in each service that has a part in it. */
  private static List<MemoryScope> placesOf(MemoryScope conversation, OwnerState state) {
    Set<String> agents = new HashSet<>(state.said().agents());
    state.windows().conversations().forEach(window -> window.agent().ifPresent(agents::add));
    return Scopes.andServices(conversation, agents).toList();
  }
}
