package dev.engram4j.internal.chat;

import dev.engram4j.spi.chat.WindowMessage;
import org.jspecify.annotations.Nullable;

/**
 * A message of the window that the model is sent, which may not be stored yet.
 *
 * @param turnId the turn of its episodes, if it has any
 */
record SentMessage(@Nullable String turnId, WindowMessage message) {}
