/** Measures time and memory, as ratios to the stock stacks in the same run. */
@NullMarked
package dev.engram4j.benchmarks.speed;

import org.jspecify.annotations.NullMarked;
