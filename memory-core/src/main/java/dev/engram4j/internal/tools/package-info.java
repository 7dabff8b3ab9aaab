/** The memory tools that a model can call, and an agent's steps as episodes. */
@NullMarked
package dev.engram4j.internal.tools;

import org.jspecify.annotations.NullMarked;
