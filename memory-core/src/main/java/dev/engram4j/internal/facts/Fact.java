package dev.engram4j.internal.facts;

import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The state of a fact after all of its changes.
 *
 * @param serial the serial of the fact change that gave its sentence, which also names its vectors
 * @param isLocked whether a lock is stored with it; {@link KeyRules} has the last word
 * @param singleValued whether it was last stated as its key's only value
 */
public record Fact(
    long serial,
    String id,
    MemoryScope scope,
    String subject,
    String key,
    String value,
    String text,
    Status status,
    Origin origin,
    Instant time,
    Instant validFrom,
    Optional<Instant> validUntil,
    Instant recordedAt,
    double confidence,
    double importance,
    boolean isPinned,
    boolean isLocked,
    boolean singleValued,
    List<String> episodeIds,
    Optional<String> source)
    implements SemanticFact {

  /** Orders facts by when they were last stated. */
  public static final Comparator<Fact> BY_TIME =
      Comparator.comparing(Fact::time).thenComparingLong(Fact::serial);

  /** Returns whether this fact is current. One that was ended stays so, whatever the clock says. */
  public boolean holds(Instant now) {
    return status == Status.CURRENT && (validUntil.isEmpty() || validUntil.get().isAfter(now));
  }

  /** Returns what it shares with the other values of its subject's key, under any agent. */
  public List<String> slot() {
    return List.of(subject.toLowerCase(Locale.ROOT), key);
  }

  /** Returns this fact as it stands now: expired, if its time has passed. */
  public Fact now(Instant now) {
    return status == Status.CURRENT ? at(now) : this;
  }

  /** Returns this fact with the status that it has at a moment not before its start. */
  public Fact at(Instant moment) {
    boolean over = validUntil.isPresent() && !validUntil.get().isAfter(moment);
    Status then = !over ? Status.CURRENT : status == Status.CURRENT ? Status.EXPIRED : status;
    return then == status
        ? this
        : new Fact(
            serial,
            id,
            scope,
            subject,
            key,
            value,
            text,
            then,
            origin,
            time,
            validFrom,
            validUntil,
            recordedAt,
            confidence,
            importance,
            isPinned,
            isLocked,
            singleValued,
            episodeIds,
            source);
  }

  @Override
  public String toString() {
    return "SemanticFact[%s.%s=%s, status=%s, text=%s]"
        .formatted(subject, key, value, status, text);
  }
}
