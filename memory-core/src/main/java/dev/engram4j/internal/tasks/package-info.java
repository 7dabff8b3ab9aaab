/**
 * Work in the background, and when it runs: indexing, model extraction, summaries, retention and
 * checkpoints.
 */
@NullMarked
package dev.engram4j.internal.tasks;

import org.jspecify.annotations.NullMarked;
