/** Draws facts from what users say, by a grammar or with a model. Nothing here stores anything. */
@NullMarked
package dev.engram4j.internal.extract;

import org.jspecify.annotations.NullMarked;
