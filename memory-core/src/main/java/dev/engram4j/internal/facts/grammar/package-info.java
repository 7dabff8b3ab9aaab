/** Drawing facts by English rules. */
@NullMarked
package dev.engram4j.internal.facts.grammar;

import org.jspecify.annotations.NullMarked;
