/** A web chat that remembers its users. */
@NullMarked
package dev.engram4j.samples.chatbot;

import org.jspecify.annotations.NullMarked;
