/**
 * One turn for every adapter: its deadline, window and digest, the queue of turns to store, and the
 * tools that a model can call.
 */
@NullMarked
package dev.engram4j.internal.chat;

import org.jspecify.annotations.NullMarked;
