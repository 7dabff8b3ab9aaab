/** The implementation of the public API. */
@NullMarked
package dev.engram4j.internal.engine;

import org.jspecify.annotations.NullMarked;
