package dev.engram4j.internal.chat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.Turn;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.memory.Recorder;
import dev.engram4j.internal.support.Scopes;
import java.time.Instant;
import java.util.List;

/**
 * What a turn leaves behind, to be stored as one commit.
 *
 * @param key the idempotency key, which becomes the turn's id
 * @param episodes what to remember long-term; may be empty
 * @param since when the turn began, so that an erasure after that stops it
 * @param isPart whether this is one of several writes under the key. Each episode then has an id,
 *     by which a repeated write is known.
 * @param isListed whether the conversation is to be found by its id alone
 * @param startsAnew whether its history had broken off, which could not be stored at the time
 */
record CompletedTurn(
    MemoryScope scope,
    String key,
    List<EpisodeDraft> episodes,
    Recorder.WindowEdit window,
    Since since,
    boolean isPart,
    boolean isListed,
    boolean startsAnew) {

  /** Returns this for another owner, of whose erasures it has seen none. */
  CompletedTurn movedTo(MemoryScope owner) {
    var edit =
        new Recorder.WindowEdit(
            window.earlier(),
            window.messages(),
            window.maxMessages(),
            window
                .foreign()
                .map(
                    held -> held.owner().equals(scope.owner()) ? Scopes.moved(held, owner) : held));
    return new CompletedTurn(
        Scopes.moved(scope, owner),
        key,
        episodes,
        edit,
        new Since(since.time(), 0, Instant.EPOCH, false),
        isPart,
        isListed,
        startsAnew);
  }

  /** Writes this on the calling thread, and throws if that fails. */
  Turn writeTo(Access access, Recorder.Delivery delivery) {

    if (startsAnew) {
      access.windows().startAnewBefore(scope, key);
    }
    return access.recorder().record(scope, episodes, key, window, delivery);
  }
}
