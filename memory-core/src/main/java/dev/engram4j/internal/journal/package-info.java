/** The stored format: commits, their entries and their encryption. */
@NullMarked
package dev.engram4j.internal.journal;

import org.jspecify.annotations.NullMarked;
