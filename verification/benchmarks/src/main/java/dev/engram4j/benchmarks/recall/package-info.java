/** How often recall finds the evidence for a question, and the trainer of its weights. */
@NullMarked
package dev.engram4j.benchmarks.recall;

import org.jspecify.annotations.NullMarked;
