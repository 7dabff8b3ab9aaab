/** An agent's steps and its scratchpad, as episodes. */
@NullMarked
package dev.engram4j.internal.agent;

import org.jspecify.annotations.NullMarked;
