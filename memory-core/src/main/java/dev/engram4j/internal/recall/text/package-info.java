/** Turns text in any language into terms, and finds the dates that it names. */
@NullMarked
package dev.engram4j.internal.recall.text;

import org.jspecify.annotations.NullMarked;
