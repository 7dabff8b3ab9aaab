package dev.engram4j.internal.memory;

import dev.engram4j.internal.journal.Indexable;
import dev.engram4j.internal.journal.OwnerState;
import java.util.List;
import java.util.stream.Stream;

/** Items that need vectors, as one incarnation of their owner's state has them. */
record WantedItems(long incarnation, List<Indexable> items) {
  static WantedItems of(OwnerState state, Stream<Long> serials) {
    return new WantedItems(
        state.incarnation(),
        serials.flatMap(serial -> Indexable.at(state, serial).stream()).toList());
  }
}
