/**
 * Which value of a fact is current, the application's keys, and having a language model draw facts.
 */
@NullMarked
package dev.engram4j.internal.facts;

import org.jspecify.annotations.NullMarked;
