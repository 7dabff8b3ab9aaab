package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A memory as the block may show it.
 *
 * @param wording see {@link EpisodeFeatures#wording}; 0 for a fact
 * @param follows the episode just before it in its conversation
 * @param endings the facts that it gave and that no longer hold
 */
record BlockEntry(
    MemoryItem memory,
    @Nullable Vectors vectors,
    long wording,
    @Nullable MemoryItem follows,
    List<Fact> endings) {
  /** Returns the memory of an entry that is known not to be a fact. */
  Episode episode() {
    return (Episode) memory;
  }

  boolean outdated() {
    return !endings.isEmpty();
  }
}
