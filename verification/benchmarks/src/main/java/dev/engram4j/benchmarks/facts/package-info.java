/** Measures the local extractor. */
@NullMarked
package dev.engram4j.benchmarks.facts;

import org.jspecify.annotations.NullMarked;
