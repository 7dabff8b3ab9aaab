package dev.engram4j.internal.journal;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Marker;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.internal.store.format.Serials;
import dev.engram4j.internal.support.Limits;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A commit in the making. A plan that adds nothing to it writes nothing. */
public final class CommitBuilder {

  private final long sequence;
  private final MemoryScope scope;
  private final Instant now;
  private final OwnerCache cache;
  private int serials;

  final List<Entry> entries = new ArrayList<>();
  final Map<String, WindowMessage> blobs = new HashMap<>();
  final List<String> obsoleteBlobs = new ArrayList<>();
  @Nullable Marker marker;

  CommitBuilder(long sequence, MemoryScope scope, OwnerCache cache) {
    this.cache = cache;
    this.now = cache.now();
    this.sequence = sequence;
    this.scope = scope;
  }

  /** Returns the scope to write under. */
  public MemoryScope scope() {
    return scope;
  }

  /** Returns the number that the commit will have. */
  public long sequence() {
    return sequence;
  }

  public Instant now() {
    return now;
  }

  /** Returns whether what is stored is erased at some age. */
  public boolean hasDeadline() {
    return cache.expiry().isPresent();
  }

  /** Returns a text as it would be stored, without its secrets. */
  public String redact(String text) {
    return cache.redact(text);
  }

  /** Returns a serial for a new item. */
  public long nextSerial() {
    Limits.atMost("write", serials + 1L, Serials.PER_COMMIT, "items");
    return Serials.firstOf(sequence) + serials++;
  }

  /** Adds an entry, and returns it. */
  public <E extends Entry> E add(E entry) {
    entries.add(entry);
    return entry;
  }

  /** Adds to the recall counts of the memories that still exist, and returns whether any do. */
  public boolean addRecalls(OwnerState state, Map<Long, Integer> bySerial) {
    Map<Long, Integer> counts = new HashMap<>(bySerial);
    counts.keySet().removeIf(serial -> !state.holds(serial));
    return !counts.isEmpty() && entries.add(new Entry.Recalled(counts));
  }

  /** Makes this commit an erasure. */
  public void mark(Marker marker) {
    this.marker = marker;
  }

  /** Returns the serials of the single items that this commit erases. */
  public Set<Long> erased() {
    return marker instanceof Marker.Items items ? items.serials() : Set.of();
  }

  /** Stores a window's message before the commit, and returns the key of its blob. */
  public String putBlob(long serial, WindowMessage message) {
    String key = Names.windowBlob(serial);
    blobs.put(key, message);
    return key;
  }

  /** Deletes blobs after the commit. */
  public void deleteBlobs(Collection<String> keys) {
    obsoleteBlobs.addAll(keys);
  }

  /**
   * Says whose journal this is with its first item, and again at doubling intervals, so that damage
   * to one commit does not leave the journal nameless.
   */
  void nameOwner(OwnerState state) {
    if (state.owner().isEmpty() && addsItems()) {
      entries.add(0, new Entry.Owner(scope.owner()));
    } else if (marker == null
        && !entries.isEmpty()
        && Long.bitCount(sequence - state.epoch()) == 1) {
      state.owner().ifPresent(owner -> entries.add(0, new Entry.Owner(owner)));
    }
  }

  boolean isEmpty() {
    return entries.isEmpty() && marker == null;
  }

  boolean addsItems() {
    return serials > 0;
  }
}
