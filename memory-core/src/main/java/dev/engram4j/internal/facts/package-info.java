/** The life of a fact, as pure functions over statements. */
@NullMarked
package dev.engram4j.internal.facts;

import org.jspecify.annotations.NullMarked;
