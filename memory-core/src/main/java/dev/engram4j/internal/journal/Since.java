package dev.engram4j.internal.journal;

import java.time.Instant;

/**
 * The moment at which some work began, to compare with its owner's erasures.
 *
 * @param sequence the last commit that the instance had seen
 * @param erasedAt the time of the latest erasure that it had seen. After a loss in the store, one
 *     that it has not seen may have a lower sequence number.
 * @param isExact whether the instance had just caught up. If not, an erasure that it had not seen
 *     counts only if its time is later too.
 */
public record Since(Instant time, long sequence, Instant erasedAt, boolean isExact) {}
