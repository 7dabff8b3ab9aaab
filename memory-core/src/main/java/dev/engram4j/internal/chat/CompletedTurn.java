package dev.engram4j.internal.chat;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.internal.journal.Since;
import dev.engram4j.internal.memory.Recorder;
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
 */
record CompletedTurn(
    MemoryScope scope,
    String key,
    List<EpisodeDraft> episodes,
    Recorder.WindowEdit window,
    Since since,
    boolean isPart,
    boolean isListed) {}
