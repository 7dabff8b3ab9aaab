package dev.engram4j.internal.journal;

import static java.util.stream.Collectors.toCollection;

import dev.engram4j.internal.store.format.Marker.Reach;
import java.util.ArrayList;
import java.util.List;

/**
 * Erasures that a journal had and has lost.
 *
 * @param shared the last commit from before the loss. Later serials may name other items now.
 */
public record LostErasures(List<KnownErasure> erasures, long shared) {

  /** Returns what a view lacks of a log, and no other instance has repeated for it. */
  static LostErasures of(ErasureLog log, HotView view) {
    long shared = view.history().sharedWith(log.history());
    List<Reach> repeated =
        view.erasureLog().erasures().stream()
            .filter(one -> one.sequence() > shared && !one.reach().equals(Reach.NONE))
            .map(KnownErasure::reach)
            .collect(toCollection(ArrayList::new));
    List<KnownErasure> lost = new ArrayList<>();
    for (KnownErasure erasure : log.erasures()) {
      if (erasure.sequence() > shared && !repeated.remove(erasure.reach().repeated())) {
        lost.add(erasure);
      }
    }
    return new LostErasures(lost, shared);
  }
}
