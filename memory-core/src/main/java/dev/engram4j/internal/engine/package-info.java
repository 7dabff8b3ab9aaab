/** Wiring only. In core, only the builder imports it. */
@NullMarked
package dev.engram4j.internal.engine;

import org.jspecify.annotations.NullMarked;
