package dev.engram4j.internal.facts;

import dev.engram4j.internal.store.format.FactChange;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A fact with the fact changes that made it.
 *
 * @param changes those that asserted, pinned or unpinned it, in order
 * @param ending the one that superseded or retracted it, if any
 */
public record FactHistory(Fact fact, List<FactChange> changes, @Nullable FactChange ending) {

  /** Returns whether this fact began in the very write that withdrew or superseded another. */
  public boolean corrects(FactHistory old) {
    FactChange first = changes.get(0);
    FactChange end = old.ending;
    return end != null
        && !end.asserts()
        && old.changes.get(0).serial() < first.serial()
        && end.saidAt().equals(first.saidAt())
        && end.recordedAt().equals(first.recordedAt())
        && end.serial() < first.serial()
        && Objects.equals(end.episodeId(), first.episodeId());
  }
}
