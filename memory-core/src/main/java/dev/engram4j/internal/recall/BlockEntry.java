package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import dev.engram4j.internal.embed.Vectors;
import dev.engram4j.internal.facts.Fact;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.text.NamedDays;
import dev.engram4j.internal.text.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A memory as the block may show it.
 *
 * @param quote the sentences of an episode that are shown; null to show any part of the text
 * @param wording see {@link EpisodeFeatures#wording}; 0 for a fact
 * @param follows the episode just before it in its conversation
 * @param endings the facts that it gave and that no longer hold
 * @param isDoubted whether a note that must stay private has outdated it
 * @param question the assistant's words without which a quote makes no sense
 * @param days the days that a plan is for, as they were meant when it was said
 */
record BlockEntry(
    MemoryItem memory,
    @Nullable Range quote,
    @Nullable Vectors vectors,
    long wording,
    @Nullable MemoryItem follows,
    List<Fact> endings,
    boolean isDoubted,
    @Nullable BlockEntry question,
    @Nullable NamedDays days) {
  /** Returns an entry that shows a memory, or a part of it, and nothing more. */
  static BlockEntry of(MemoryItem memory, @Nullable Range quote) {
    return new BlockEntry(memory, quote, null, 0, null, List.of(), false, null, null);
  }

  /** Returns the memory of an entry that is known not to be a fact. */
  Episode episode() {
    return (Episode) memory;
  }

  /** Returns the part of the text that it stands for. */
  Range range() {
    return quote == null ? new Range(0, memory.text().length()) : quote;
  }

  String text() {
    return range().of(memory.text());
  }

  boolean outdated() {
    return !endings.isEmpty();
  }
}
