package dev.engram4j.internal.facts;

import dev.engram4j.internal.store.format.FactChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A fact with the fact changes that made it.
 *
 * @param changes those that asserted, pinned or unpinned it, in order
 * @param ending the one that superseded or retracted it, if any
 */
public record FactHistory(Fact fact, List<FactChange> changes, @Nullable FactChange ending) {}
