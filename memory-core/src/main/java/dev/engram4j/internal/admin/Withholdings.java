package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.admin.ExportItem.Hidden;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.Erasure;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.journal.CommitBuilder;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Withholding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Carries to another owner what was decided about requests to forget, and decides nothing anew. */
final class Withholdings {
  private final Aliases aliases;
  private final List<Hidden> all = new ArrayList<>();
  private final Map<String, List<Hidden>> byItem = new HashMap<>();

  Withholdings(MemoryScope source) {
    this.aliases = new Aliases(source);
  }

  /** Describes an owner's withholdings by ids, in order. */
  static List<Hidden> of(OwnerState state) {
    Map<String, NavigableMap<Long, Episode>> versions = new HashMap<>();
    state
        .withheld()
        .items(Episode.class)
        .flatMap(one -> Stream.concat(Stream.of(one), state.episodes().byId(one.id()).stream()))
        .forEach(
            one ->
                versions.computeIfAbsent(one.id(), id -> new TreeMap<>()).put(one.serial(), one));
    List<Hidden> all = new ArrayList<>();
    for (Withholding withholding : state.withheld().withholdings().values()) {
      var hidden = new Hidden(withholding, new HashMap<>(), new ArrayList<>());
      for (MemoryEntry item : state.withheld().of(withholding)) {
        if (item instanceof Episode) {
          Optional<Episode> next =
              Optional.ofNullable(
                      requireNonNull(versions.get(item.id())).higherEntry(item.serial()))
                  .map(Map.Entry::getValue);
          hidden
              .left()
              .put(
                  item.id(),
                  next.map(left -> new ExportItem.Remainder(left.text(), left.metadata())));
        } else if (item instanceof FactChange) {
          hidden.facts().add(item.id());
        }
      }
      all.add(hidden);
    }
    all.removeIf(hidden -> hidden.left().isEmpty() && hidden.facts().isEmpty());
    return all;
  }

  /** Takes one of the source's withholdings, in their order and before the items that it names. */
  void add(Hidden hidden) {
    all.add(hidden);
    Stream.concat(hidden.left().keySet().stream(), hidden.facts().stream())
        .forEach(id -> byItem.computeIfAbsent(id, any -> new ArrayList<>()).add(hidden));
  }

  /**
   * Adds copies to a change. Those that the source withholds are withheld by that same commit, so
   * that a transfer which is cut short shows none of them.
   *
   * @param copies in order, each with its id in the source
   */
  void write(OwnerState state, CommitBuilder change, Map<MemoryEntry, String> copies) {
    IdentityHashMap<Hidden, Selection> selections = new IdentityHashMap<>();
    List<Episode> remainders = new ArrayList<>();
    copies.forEach(
        (copy, id) -> {
          MemoryEntry version = copy;
          for (Hidden hidden : byItem.getOrDefault(id, List.of())) {
            Selection selection =
                selections.computeIfAbsent(hidden, any -> Selection.hiddenBy(hidden.withholding()));
            Optional<Episode> left = select(version, id, hidden, selection);
            if (left.isEmpty()) {
              break;
            }
            remainders.add(left.get().at(change.nextSerial(), left.get().awaitsExtraction()));
            version = remainders.get(remainders.size() - 1);
          }
        });
    all.stream()
        .flatMap(hidden -> Stream.ofNullable(selections.get(hidden)))
        .forEach(selection -> Erasure.withhold(state, change, selection, false));
    copies.keySet().forEach(change::add);
    remainders.forEach(change::add);
  }

  /**
   * Withholds what a target had before the request, unless that was done or undone there.
   *
   * @param overtaken the episodes from which the target has taken something, which a remainder of
   *     the source's would bring back
   * @param precondition throws if what the source has decided may be out of date
   */
  void catchUp(
      MemoryScope target, Eraser eraser, Set<String> overtaken, Consumer<OwnerState> precondition) {
    for (Hidden hidden : all) {
      eraser.take(
          target,
          state -> {
            Selection shown = stillShown(hidden, state, overtaken);
            if (!shown.isEmpty()) {
              precondition.accept(state);
            }
            return shown;
          });
    }
  }

  /** Returns the ids of what a target withholds and the source may still show. */
  Set<String> onlyIn(OwnerState target) {
    Set<String> known = all.stream().map(hidden -> hidden.withholding().id()).collect(toSet());
    return heldBy(target, id -> !known.contains(id));
  }

  private Selection stillShown(Hidden hidden, OwnerState state, Set<String> overtaken) {
    Withholding withholding = hidden.withholding();
    Selection selection = Selection.hiddenBy(withholding).complete();
    Set<String> done = heldBy(state, withholding.id()::equals);
    hidden.facts().forEach(id -> selection.add(state.facts().change(id).stream().toList()));
    for (String id : hidden.left().keySet()) {
      state
          .episodes()
          .byId(aliases.lastTaken(id, name -> state.said().byId(name).isPresent()))
          .filter(copy -> !done.contains(copy.id()) && !overtaken.contains(id))
          .ifPresent(
              copy ->
                  select(
                      copy, id, hidden, selection.add(state.notes().on(copy).stream().toList())));
    }
    boolean isUndone =
        state.progress(OwnerState.erasing(withholding.scope(), withholding.id())) > 0;
    return isUndone || selection.isEmpty() ? new Selection(Fate.TIDY) : selection;
  }

  /** Selects the copy of an item, and returns what is to be left of it. */
  private static Optional<Episode> select(
      MemoryEntry copy, String id, Hidden hidden, Selection into) {
    into.add(List.of(copy));
    if (!(copy instanceof Episode episode)) {
      return Optional.empty();
    }
    Optional<Episode> left =
        hidden
            .left()
            .getOrDefault(id, Optional.empty())
            .map(rest -> episode.with(rest.text(), rest.metadata()));
    left.ifPresent(rest -> into.leave(episode, rest));
    return left;
  }

  private static Set<String> heldBy(OwnerState state, Predicate<String> withholdingIds) {
    return state.withheld().withholdings().values().stream()
        .filter(one -> withholdingIds.test(one.id()))
        .flatMap(one -> state.withheld().of(one).stream())
        .map(MemoryEntry::id)
        .collect(toSet());
  }
}
