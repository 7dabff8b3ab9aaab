/** An agent's steps as episodes, and the lesson of a failed one. */
@NullMarked
package dev.engram4j.internal.agent;

import org.jspecify.annotations.NullMarked;
