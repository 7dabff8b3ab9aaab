package dev.engram4j.internal.recall;

/** A line of the block, and the part of its text that fits. */
record Shown(BlockEntry line, String passage, boolean isStatement) {}
