package dev.engram4j.internal.owner;

import dev.engram4j.MemoryScope;
import dev.engram4j.internal.Limits;
import dev.engram4j.internal.journal.Entry;
import dev.engram4j.internal.journal.Marker;
import dev.engram4j.internal.journal.Names;
import dev.engram4j.internal.journal.Serials;
import dev.engram4j.internal.window.WindowMessage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A commit in the making. A plan that adds nothing to it writes nothing. */
public final class Change {
  private final long sequence;
  private final MemoryScope scope;
  private int serials;

  final List<Entry> entries = new ArrayList<>();
  final Map<String, WindowMessage> blobs = new HashMap<>();
  final List<String> obsoleteBlobs = new ArrayList<>();
  @Nullable Marker marker;

  Change(long sequence, MemoryScope scope) {
    this.sequence = sequence;
    this.scope = scope;
  }

  /** Returns the scope to write under: the caller's, moved if its owner is being merged. */
  public MemoryScope scope() {
    return scope;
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

  /** Makes this commit an erasure. */
  public void mark(Marker marker) {
    this.marker = marker;
  }

  /** Stores a window's message before the commit, and returns the key of its blob. */
  String putBlob(long serial, WindowMessage message) {
    String key = Names.windowBlob(serial);
    blobs.put(key, message);
    return key;
  }

  /** Deletes blobs after the commit. */
  void deleteBlobs(Collection<String> keys) {
    obsoleteBlobs.addAll(keys);
  }

  boolean isEmpty() {
    return entries.isEmpty() && marker == null;
  }

  boolean addsItems() {
    return serials > 0;
  }
}
