/** The {@code engram4j} command. Its commands and options are stable; its classes are not API. */
@NullMarked
package dev.engram4j.cli;

import org.jspecify.annotations.NullMarked;
