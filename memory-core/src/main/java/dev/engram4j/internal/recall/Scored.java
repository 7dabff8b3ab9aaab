package dev.engram4j.internal.recall;

import java.util.List;

/**
 * A memory and what the scorer gave it.
 *
 * @param later those of the later words on it that the scorer kept
 */
record Scored(RankedCandidate found, double score, List<Scored> later) {}
