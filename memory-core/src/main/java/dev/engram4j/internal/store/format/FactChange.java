package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact.Origin;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One decided change to a key. A key's facts follow from its fact changes in the order in which
 * they were said, so it does not matter in which order they arrive.
 *
 * @param place orders fact changes said at the same instant: the place of the episode, else the
 *     serial
 * @param locked whether its key was locked when it was written
 * @param episodeId the episode that it rests on, and with which it is erased
 */
public record FactChange(
    long serial,
    long place,
    String id,
    MemoryScope scope,
    Operation action,
    String subject,
    String key,
    String value,
    String text,
    Origin origin,
    Instant saidAt,
    Instant validFrom,
    Instant recordedAt,
    @Nullable Instant expiresAt,
    double confidence,
    double importance,
    boolean pinned,
    boolean locked,
    @Nullable String episodeId,
    @Nullable String source)
    implements MemoryEntry {

  /** What a fact change does with its value. */
  public enum Operation {
    /** Makes it the only one. */
    PUT,
    /** Adds it to the others. */
    ADD,
    /** Ends it as withdrawn. */
    RETRACT,
    /** Ends it as replaced. */
    SUPERSEDE,
    PIN,
    UNPIN
  }

  /** Returns this change with another pin and lock. */
  public FactChange with(boolean pinned, boolean locked) {
    return new FactChange(
        serial,
        place,
        id,
        scope,
        action,
        subject,
        key,
        value,
        text,
        origin,
        saidAt,
        validFrom,
        recordedAt,
        expiresAt,
        confidence,
        importance,
        pinned,
        locked,
        episodeId,
        source);
  }

  /** Returns this change as another item, in this journal or another. */
  public FactChange at(long serial, long place, MemoryScope scope, @Nullable String episodeId) {
    return new FactChange(
        serial,
        place,
        id,
        scope,
        action,
        subject,
        key,
        value,
        text,
        origin,
        saidAt,
        validFrom,
        recordedAt,
        expiresAt,
        confidence,
        importance,
        pinned,
        locked,
        episodeId,
        source);
  }

  /** Returns whether this says that its value holds. */
  public boolean asserts() {
    return action == Operation.PUT || action == Operation.ADD;
  }

  /**
   * Returns the time from which a deadline counts: that of its message or, if it has none, of its
   * recording, since an application may date a fact back.
   */
  public Instant agedFrom() {
    return episodeId == null ? recordedAt : saidAt;
  }
}
