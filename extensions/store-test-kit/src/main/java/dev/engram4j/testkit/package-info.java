/** The tests that every store must pass. */
@NullMarked
package dev.engram4j.testkit;

import org.jspecify.annotations.NullMarked;
