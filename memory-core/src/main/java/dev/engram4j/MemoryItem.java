package dev.engram4j;

import java.time.Instant;

/**
 * One memory: an {@link EpisodicEntry} or a {@link SemanticFact}, as an immutable snapshot. Only
 * the library implements this interface and its subtypes, and it may add methods to them.
 */
public interface MemoryItem {
  /** Returns the id, which is unique within the owner and survives export and merge. */
  String id();

  /** Returns the scope under which this was recorded. */
  MemoryScope scope();

  /** Returns an episode's verbatim text, or a fact's readable sentence. */
  String text();

  /** Returns when an episode happened, or when a fact was last stated. */
  Instant time();

  /** Returns how much this matters, from 0 to 1. */
  double importance();
}
