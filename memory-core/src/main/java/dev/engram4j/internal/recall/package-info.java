/** Ranking and the prompt block. Nothing here does I/O. */
@NullMarked
package dev.engram4j.internal.recall;

import org.jspecify.annotations.NullMarked;
