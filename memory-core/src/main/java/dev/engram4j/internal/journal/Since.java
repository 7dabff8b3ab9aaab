package dev.engram4j.internal.journal;

import java.time.Instant;

/**
 * The moment at which some work began, to compare with its owner's erasures.
 *
 * @param sequence the last commit that the instance had seen
 * @param isExact whether the instance had just caught up. If not, an erasure in a later commit
 *     counts only if its time is later too.
 */
public record Since(Instant time, long sequence, boolean isExact) {}
