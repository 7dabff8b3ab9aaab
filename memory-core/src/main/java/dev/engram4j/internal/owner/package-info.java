/** One owner's journal and the hot view that replays it. */
@NullMarked
package dev.engram4j.internal.owner;

import org.jspecify.annotations.NullMarked;
