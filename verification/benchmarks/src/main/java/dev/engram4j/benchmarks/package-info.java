/** What the recall and speed benchmarks share. */
@NullMarked
package dev.engram4j.benchmarks;

import org.jspecify.annotations.NullMarked;
