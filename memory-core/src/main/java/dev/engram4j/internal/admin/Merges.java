package dev.engram4j.internal.admin;

import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import dev.engram4j.Tally;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.facts.KeyRules;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Entry.WindowLink;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.support.Counts;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.Optional;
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

  /** The source as one pass copies it. */
  private record CopyPass(MemoryScope target, long incarnation, long sequence, Snapshot snapshot) {}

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

  public Tally merge(MemoryScope from, MemoryScope into) {
    requireMergeable(Scopes.requireOwner(from), Scopes.requireOwner(into));
    OwnerJournal source = owners.of(from);
    source.upkeep(
        (state, change) -> {
          if (!state.isBlank() && !state.forwardedTo().equals(Optional.of(into))) {
            change.add(new Entry.Forward(into));
          }
          return true;
        });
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
        return moved;
      }
      CopyPass pass = copied.get();
      moved =
          new Counts(
              pass.snapshot().episodes(),
              pass.snapshot().facts(),
              pass.snapshot().windows().size());
      eraser.eraseMerged(
          source,
          state ->
              state.incarnation() == pass.incarnation()
                  && state.commits().from(pass.sequence() + 1).isEmpty());
    }
    throw keptChanging(from);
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
   * Copies the source as it stands, unless it is not being merged. An erasure in the source leaves
   * a marker in the target afterwards, and any such marker makes the copying start over.
   */
  private Optional<CopyPass> copy(OwnerJournal source) {
    for (int attempt = 0; attempt < MAX_PASSES; attempt++) {
      Optional<OwnerJournal> target = source.read(OwnerState::forwardedTo).map(owners::of);
      if (target.isEmpty()) {
        return Optional.empty();
      }
      Since since =
          target.get().read(state -> new Since(Instant.EPOCH, target.get().sequence(), true));
      Optional<CopyPass> pass =
          source.read(
              state ->
                  state
                      .forwardedTo()
                      .map(
                          into ->
                              new CopyPass(
                                  into,
                                  state.incarnation(),
                                  source.sequence(),
                                  Snapshot.of(state))));
      try {
        pass.ifPresent(
            found ->
                copy(
                    source,
                    found.snapshot(),
                    found.target(),
                    state -> requireNoErasure(state, since)));
        return pass;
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
    MemoryCopier memories = new MemoryCopier(owners, source.owner(), into, precondition);
    owners
        .read(into, target -> LockedKeys.admitted(snapshot.memories(), target.facts(), rules))
        .forEach(memories::add);
    memories.flush();
    WindowCopier windows = new WindowCopier(owners, source.owner());
    for (MemoryScope window : snapshot.windows()) {
      windows.join(Scopes.moved(window, into), Snapshot.messages(source, window), precondition);
    }
    for (WindowLink link : snapshot.links()) {
      boolean movesToo = link.window().owner().equals(source.owner());
      windows.link(
          Scopes.moved(link.conversation(), into),
          movesToo ? Scopes.moved(link.window(), into) : link.window());
    }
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
