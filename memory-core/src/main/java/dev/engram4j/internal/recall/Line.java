package dev.engram4j.internal.recall;

import dev.engram4j.MemoryItem;
import org.jspecify.annotations.Nullable;

/**
 * A memory as the block may show it.
 *
 * @param follows the episode just before it in its conversation
 */
record Line(
    MemoryItem memory, @Nullable Vectors vectors, @Nullable MemoryItem follows, boolean outdated) {}
