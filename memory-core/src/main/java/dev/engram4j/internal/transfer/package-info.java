/** Moves an owner's memory: out to a file, back in from one, or over to another owner. */
@NullMarked
package dev.engram4j.internal.transfer;

import org.jspecify.annotations.NullMarked;
