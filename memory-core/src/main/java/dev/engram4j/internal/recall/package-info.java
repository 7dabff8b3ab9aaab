/** The search index, ranking, the token budget and the wording of the block. It does no I/O. */
@NullMarked
package dev.engram4j.internal.recall;

import org.jspecify.annotations.NullMarked;
