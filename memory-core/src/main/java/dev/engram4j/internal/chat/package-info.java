/** What the adapters share: the two halves of a chat turn. */
@NullMarked
package dev.engram4j.internal.chat;

import org.jspecify.annotations.NullMarked;
