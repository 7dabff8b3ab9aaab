package dev.engram4j.internal.store.format;

import dev.engram4j.MemoryScope;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/** The part of a commit that concerns erasure. It holds only numbers, and is never encrypted. */
public sealed interface Marker {

  /** Erases all that came before this commit. */
  record Everything(Reach reach) implements Marker {}

  /** Erases the items with these serials, and names the commits that must become tombstones. */
  record Items(Set<Long> serials, Set<Long> commits, Reach reach) implements Marker {}

  /** Says that the bytes named by all markers up to this sequence number are gone. */
  record Finished(long upTo) implements Marker {}

  /**
   * What was asked to be erased, and when, so that a turn which was under way or queued at the time
   * is not stored afterwards. A marker that is stored without one has {@link #NONE}.
   *
   * @param targets the constants here, and short hashes of conversations, turns and facts
   */
  record Reach(Instant time, Set<Long> targets) {
    /** The reach of an erasure that only tidies up, as after a merge. */
    public static final Reach NONE = new Reach(Instant.EPOCH, Set.of());

    public static final long OWNER = -1;

    /** A target of every erasure of single items. */
    public static final long ANY_ITEM = -2;

    /** The target of a repair. An instance that read its commits undamaged must load afresh. */
    public static final long DAMAGE = -3;

    /**
     * Marks an erasure that the store had lost. Its place in the journal says nothing of when it
     * was asked for.
     */
    public static final long REPEATED = -4;

    /** Marks the retraction of a turn, after which the facts that it had ended hold again. */
    public static final long RETRACTION = -5;

    /** Returns this for the repetition of its erasure. */
    public Reach repeated() {
      Set<Long> more = new HashSet<>(targets);
      more.add(REPEATED);
      return equals(NONE) ? this : new Reach(time, Set.copyOf(more));
    }

    public static long conversation(MemoryScope scope) {
      return Names.fingerprint(
          "conversation", scope.agent().orElse(""), scope.conversation().orElse(""));
    }

    /** Has so few bits that it cannot confirm a guess at the fact. */
    public static long fact(String key, String value) {
      return Names.fingerprint("fact", key, value) >>> 18;
    }

    public static long turn(MemoryScope scope, String turnId) {
      return Names.fingerprint("turn", scope.agent().orElse(""), turnId);
    }
  }
}
