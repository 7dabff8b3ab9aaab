package dev.engram4j.internal.chat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.List;
import java.util.Optional;

/**
 * What a finished turn leaves behind.
 *
 * @param key the idempotency key, which becomes the turn's id
 * @param episodes what to remember long-term; may be empty
 * @param window the messages to add to the window of the scope's conversation; may be empty
 * @param maxMessages the size to which that window is then trimmed
 * @param foreignWindow a window under another owner that also holds this conversation, to be linked
 *     so that export and erasure reach it
 * @param since when the turn began, so that an erasure after that stops it; absent for just now
 * @param isPart whether this is one of several writes under the key. Each episode then has an id,
 *     by which a repeated write is known.
 * @param isListed whether the conversation is to be found by its id alone
 */
public record CompletedTurn(
    MemoryScope scope,
    String key,
    List<EpisodeDraft> episodes,
    List<WindowMessage> window,
    int maxMessages,
    Optional<MemoryScope> foreignWindow,
    Optional<Since> since,
    boolean isPart,
    boolean isListed) {
  public CompletedTurn(
      MemoryScope scope,
      String key,
      List<EpisodeDraft> episodes,
      List<WindowMessage> window,
      int maxMessages,
      Optional<MemoryScope> foreignWindow) {
    this(scope, key, episodes, window, maxMessages, foreignWindow, Optional.empty(), false, false);
  }

  /** Returns this turn as one that began at a moment. */
  public CompletedTurn begun(Since start) {
    return new CompletedTurn(
        scope,
        key,
        episodes,
        window,
        maxMessages,
        foreignWindow,
        Optional.of(start),
        isPart,
        isListed);
  }

  /** Returns this turn as one whose conversation is to be found by its id alone. */
  CompletedTurn listed() {
    return new CompletedTurn(
        scope, key, episodes, window, maxMessages, foreignWindow, since, isPart, true);
  }
}
