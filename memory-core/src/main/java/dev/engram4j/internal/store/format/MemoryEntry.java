package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;

/**
 * An entry that holds what an owner remembers: an episode, a change to a fact, notes, or a
 * withholding of those.
 */
public sealed interface MemoryEntry extends Entry permits Episode, FactChange, Notes, Withholding {
  long serial();

  String id();

  MemoryScope scope();

  String text();
}
