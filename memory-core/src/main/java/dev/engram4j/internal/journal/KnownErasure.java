package dev.engram4j.internal.journal;

import static java.util.stream.Collectors.toSet;

import dev.engram4j.internal.store.format.Commit;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Marker.Reach;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.store.format.Withholding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * What it takes to repeat an erasure that the store has lost. It holds nothing of what went.
 *
 * @param isOfAll whether it took all that came before it
 * @param serials the items and window messages that it erased
 * @param names the {@linkplain OwnerState#erasing names} of its items, which keep them when an
 *     undone request gives them new serials. A retraction or a deadline has none.
 * @param withholding what it withheld instead, if it was a request to forget
 * @param remainders what it left of the episodes that it masked, or put in their place, with the
 *     facts drawn from those
 */
public record KnownErasure(
    long sequence,
    Reach reach,
    boolean isOfAll,
    Set<Long> serials,
    Set<String> names,
    Optional<Withholding> withholding,
    List<MemoryEntry> remainders) {

  /**
   * Reads a commit, on the state before it. Housekeeping counts only for the window messages that
   * it took, since the items that it took were replaced by others that may be lost too.
   */
  static Optional<KnownErasure> of(long sequence, Commit commit, OwnerState before) {
    if (commit.marker() instanceof Marker.Everything all && !all.reach().equals(Reach.NONE)) {
      return Optional.of(
          new KnownErasure(
              sequence, all.reach(), true, Set.of(), Set.of(), Optional.empty(), List.of()));
    }
    if (!(commit.marker() instanceof Marker.Items items)
        || items.reach().targets().contains(Reach.DAMAGE)) {
      return Optional.empty();
    }
    if (items.reach().equals(Reach.NONE)) {
      Set<Long> slots = items.serials().stream().filter(before.windows()::hasSlot).collect(toSet());
      return Optional.of(
              new KnownErasure(
                  sequence, Reach.NONE, false, slots, Set.of(), Optional.empty(), List.of()))
          .filter(any -> !slots.isEmpty() && added(Episode.class, sequence, commit).isEmpty());
    }
    return Optional.of(
        new KnownErasure(
                sequence,
                items.reach(),
                false,
                items.serials(),
                Set.of(),
                Optional.empty(),
                List.of())
            .with(commit, before));
  }

  /** Takes what this erasure wrote from its commit, or from a later one that restates it. */
  KnownErasure with(Commit commit, OwnerState before) {
    Optional<Withholding> request =
        withholding.or(() -> added(Withholding.class, sequence, commit).stream().findFirst());
    Set<String> more = new HashSet<>(OwnerState.erasingsIn(commit, sequence));
    if (withholding.isEmpty()) {
      request.stream()
          .flatMap(made -> made.held().stream())
          .flatMap(serial -> before.stored(serial).or(() -> restated(serial, commit)).stream())
          .forEach(item -> more.add(OwnerState.erasing(item.scope(), item.id())));
    }
    List<MemoryEntry> left =
        remainders.isEmpty()
            ? added(MemoryEntry.class, sequence, commit).stream()
                .filter(item -> mayRemain(item) && !isWithheld(item, commit, before))
                .toList()
            : remainders;
    if (more.isEmpty() && request.equals(withholding) && left.equals(remainders)) {
      return this;
    }
    more.addAll(names);
    return new KnownErasure(sequence, reach, isOfAll, serials, more, request, left);
  }

  /**
   * Returns this as it stands after a later erasure, which may have undone its request or taken
   * more of what it left.
   */
  Optional<KnownErasure> after(long later, Commit commit) {
    LongPredicate isErased =
        serial ->
            commit.marker() instanceof Marker.Items items
                ? items.serials().contains(serial)
                : commit.marker() instanceof Marker.Everything;
    if (commit.marker() instanceof Marker.Items
        && withholding.filter(own -> isErased.test(own.serial())).isPresent()) {
      return Optional.empty();
    }
    if (remainders.isEmpty()) {
      return Optional.of(this);
    }
    List<Withholding> requests = added(Withholding.class, later, commit);
    List<MemoryEntry> left = new ArrayList<>();
    for (MemoryEntry old : remainders) {
      if (isErased.test(old.serial())
          || requests.stream().anyMatch(other -> other.held().contains(old.serial()))) {
        added(MemoryEntry.class, later, commit).stream()
            .filter(version -> mayRemain(version) && version.id().equals(old.id()))
            .forEach(left::add);
      } else {
        left.add(old);
      }
    }
    return Optional.of(
        new KnownErasure(sequence, reach, isOfAll, serials, names, withholding, left));
  }

  long weight() {
    long numbers =
        serials.size()
            + 2L * names.size()
            + reach.targets().size()
            + withholding.map(one -> one.held().size() + one.sentences().size()).orElse(0);
    return 200
        + 40 * numbers
        + remainders.stream().mapToLong(one -> 2L * one.text().length()).sum();
  }

  private static boolean isWithheld(MemoryEntry item, Commit commit, OwnerState before) {
    return Stream.concat(
            before.withheld().withholdings().values().stream(),
            commit.entries().stream()
                .filter(Withholding.class::isInstance)
                .map(Withholding.class::cast))
        .anyMatch(request -> request.held().contains(item.serial()));
  }

  private static boolean mayRemain(MemoryEntry item) {
    return item instanceof Episode || (item instanceof FactChange fact && fact.episodeId() != null);
  }

  private static Optional<MemoryEntry> restated(long serial, Commit commit) {
    return added(MemoryEntry.class, Serials.sequenceOf(serial), commit).stream()
        .filter(item -> item.serial() == serial)
        .findFirst();
  }

  /** Returns those items in a commit that the commit with a sequence number has added. */
  private static <T extends MemoryEntry> List<T> added(
      Class<T> type, long sequence, Commit commit) {
    return commit.entries().stream()
        .filter(type::isInstance)
        .map(type::cast)
        .filter(item -> Serials.sequenceOf(item.serial()) == sequence)
        .toList();
  }
}
