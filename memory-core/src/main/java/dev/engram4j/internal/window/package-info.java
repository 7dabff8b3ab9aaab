/** A conversation's recent messages, as a framework needs them back. */
@NullMarked
package dev.engram4j.internal.window;

import org.jspecify.annotations.NullMarked;
