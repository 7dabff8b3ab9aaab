package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import java.time.Instant;
import java.util.Map;

/** One change within a commit. */
public sealed interface Entry
    permits MemoryEntry,
        WindowChange,
        Segment,
        Entry.Owner,
        Entry.WindowLink,
        Entry.Forward,
        Entry.Progress,
        Entry.Claim,
        Entry.Recalled {

  /** Says whose journal this is, since its name is only a hash. */
  record Owner(MemoryScope owner) implements Entry {}

  /** Notes that a window under another owner also holds one of this owner's conversations. */
  record WindowLink(long serial, MemoryScope conversation, MemoryScope window) implements Entry {}

  /** Marks an owner that is being merged: until it is erased, its writes reach the target too. */
  record Forward(MemoryScope target) implements Entry {}

  /** Says that a background task has dealt with all serials up to this one, and ends its claim. */
  record Progress(String task, long upTo) implements Entry {}

  /**
   * Reserves a background task for one instance, and counts the attempts since it last advanced.
   */
  record Claim(String task, String holder, Instant until, int attempt) implements Entry {}

  /** Adds to the recall counts of memories, by serial. */
  record Recalled(Map<Long, Integer> counts) implements Entry {}
}
