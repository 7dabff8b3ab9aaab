/**
 * One owner's memories as the API serves them: recording, listing, correcting and answering a
 * query.
 */
@NullMarked
package dev.engram4j.internal.memory;

import org.jspecify.annotations.NullMarked;
