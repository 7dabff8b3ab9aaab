package dev.engram4j;

import java.util.Optional;

/**
 * Sees each episode before it is stored long-term, embedded or searched for facts, and may change
 * or drop it. Adapters capture a turn before the application's guardrails run, so this is where to
 * mask text. Windows are not filtered.
 */
@FunctionalInterface
public interface CaptureFilter {
  /** Returns what to record, or nothing to drop the episode. If it throws, the write fails. */
  Optional<EpisodeDraft> filter(MemoryScope scope, EpisodeDraft episode);
}
