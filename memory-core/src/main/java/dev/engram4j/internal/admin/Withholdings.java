package dev.engram4j.internal.admin;

import static java.util.Objects.requireNonNull;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.erase.Eraser;
import dev.engram4j.internal.erase.Fate;
import dev.engram4j.internal.erase.Selection;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.MemoryEntry;
import dev.engram4j.internal.store.format.Withholding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Carries to another owner what was decided about requests to forget, and decides nothing anew. */
final class Withholdings {
  private Withholdings() {}

  /** Describes an owner's withholdings by ids, in order. */
  static List<ExportItem.Hidden> of(OwnerState state) {
    Map<String, NavigableMap<Long, Episode>> versions = new HashMap<>();
    state
        .withheld()
        .items(Episode.class)
        .flatMap(one -> Stream.concat(Stream.of(one), state.episodes().byId(one.id()).stream()))
        .forEach(
            one ->
                versions.computeIfAbsent(one.id(), id -> new TreeMap<>()).put(one.serial(), one));
    List<ExportItem.Hidden> all = new ArrayList<>();
    for (Withholding withholding : state.withheld().withholdings().values()) {
      var hidden = new ExportItem.Hidden(withholding, new HashMap<>(), new ArrayList<>());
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

  /** Withholds the same among the copies in a target, unless that has been done. */
  static void copy(
      ExportItem.Hidden hidden, MemoryScope source, MemoryScope target, Eraser eraser) {
    Aliases aliases = new Aliases(source);
    eraser.take(
        target,
        state -> {
          if (state.withheld().withholdings().values().stream()
              .anyMatch(one -> one.id().equals(hidden.withholding().id()))) {
            return new Selection(Fate.TIDY);
          }
          Selection selection = Selection.hiddenBy(hidden.withholding()).complete();
          hidden.facts().forEach(id -> selection.add(state.facts().change(id).stream().toList()));
          hidden
              .left()
              .forEach(
                  (id, left) ->
                      state
                          .episodes()
                          .byId(aliases.lastTaken(id, name -> state.said().byId(name).isPresent()))
                          .ifPresent(
                              copy -> {
                                selection.add(
                                    Stream.concat(Stream.of(copy), state.notes().on(copy).stream())
                                        .toList());
                                left.ifPresent(
                                    rest ->
                                        selection.leave(
                                            copy, copy.with(rest.text(), rest.metadata())));
                              }));
          return selection;
        });
  }
}
