/** What an agent is told of its earlier runs, measured on recorded ones. */
@NullMarked
package dev.engram4j.benchmarks.runs;

import org.jspecify.annotations.NullMarked;
