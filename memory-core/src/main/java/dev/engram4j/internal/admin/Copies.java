package dev.engram4j.internal.admin;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.support.Scopes;
import org.jspecify.annotations.Nullable;

/** The changed copies of stored records that a transfer needs. */
final class Copies {
  private Copies() {}

  /** Returns the episode as one that no extractor need look at again. */
  static Episode extracted(Episode episode) {
    return copy(episode, episode.serial(), episode.scope(), episode.id(), episode.turnId(), false);
  }

  /** Returns the episode at a new serial of another journal. */
  static Episode moved(Episode episode, long serial, MemoryScope owner, String id, String turnId) {
    MemoryScope scope = Scopes.moved(episode.scope(), owner);
    return copy(episode, serial, scope, id, turnId, episode.awaitsExtraction());
  }

  /** Returns the fact change at a new serial of another journal. */
  static FactChange moved(
      FactChange change, long serial, MemoryScope owner, @Nullable String episodeId) {
    return new FactChange(
        serial,
        serial,
        change.id(),
        Scopes.moved(change.scope(), owner),
        change.action(),
        change.subject(),
        change.key(),
        change.value(),
        change.text(),
        change.origin(),
        change.saidAt(),
        change.validFrom(),
        change.recordedAt(),
        change.expiresAt(),
        change.confidence(),
        change.importance(),
        change.pinned(),
        change.locked(),
        episodeId,
        change.source());
  }

  private static Episode copy(
      Episode episode, long serial, MemoryScope scope, String id, String turnId, boolean awaits) {
    return new Episode(
        serial,
        serial,
        id,
        turnId,
        scope,
        episode.role(),
        episode.speaker(),
        episode.kind(),
        episode.text(),
        episode.time(),
        episode.zone(),
        episode.importance(),
        episode.source(),
        episode.metadata(),
        awaits,
        episode.withoutFacts());
  }
}
