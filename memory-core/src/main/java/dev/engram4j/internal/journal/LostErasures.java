package dev.engram4j.internal.journal;

import java.util.List;

/**
 * Erasures that a journal had and has lost.
 *
 * @param shared the last commit from before the loss. Later serials may name other items now.
 */
public record LostErasures(List<KnownErasure> erasures, long shared) {

  /** Returns what a history lacks of a log. */
  static LostErasures of(ErasureLog log, Stamps history) {
    long shared = history.sharedWith(log.history());
    return new LostErasures(
        log.erasures().stream().filter(one -> one.sequence() > shared).toList(), shared);
  }
}
