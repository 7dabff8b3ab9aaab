/** Turns other products' records into episodes. */
@NullMarked
package dev.engram4j.cli.internal.importing;

import org.jspecify.annotations.NullMarked;
