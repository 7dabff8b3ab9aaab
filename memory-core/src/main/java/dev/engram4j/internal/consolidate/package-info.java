/** What time does to episodes: conversations get summaries, and trivia can be let go. */
@NullMarked
package dev.engram4j.internal.consolidate;

import org.jspecify.annotations.NullMarked;
