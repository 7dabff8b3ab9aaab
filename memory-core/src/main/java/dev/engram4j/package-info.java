/** Long-term memory for chatbots and agents. Start at {@link dev.engram4j.Engram}. */
@NullMarked
package dev.engram4j;

import org.jspecify.annotations.NullMarked;
