package dev.engram4j.internal.journal;

import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.Notes;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The notes that a model has taken on one owner's messages. */
public final class NoteLog {
  private static final int ENTRY_BYTES = 200;
  private static final int NOTE_BYTES = 500;

  private final NavigableMap<Long, Notes> bySerial = new TreeMap<>();
  private final Map<String, Notes> byEpisode = new HashMap<>();
  private long weight;

  /** Adds a message's notes, and returns whether they were new. */
  boolean add(Notes notes) {
    if (bySerial.putIfAbsent(notes.serial(), notes) != null) {
      return false;
    }
    byEpisode.put(notes.id(), notes);
    weight += weigh(notes);
    return true;
  }

  void remove(Set<Long> serials) {
    for (Long serial : serials) {
      Notes notes = bySerial.remove(serial);
      if (notes != null) {
        byEpisode.remove(notes.id(), notes);
        weight -= weigh(notes);
      }
    }
  }

  /** Returns a view of all, in the order in which they were taken. */
  public NavigableMap<Long, Notes> bySerial() {
    return Collections.unmodifiableNavigableMap(bySerial);
  }

  /** Returns the notes on an episode, unless no model has read it. */
  public Optional<Notes> on(Episode episode) {
    return Optional.ofNullable(byEpisode.get(episode.id()));
  }

  long weight() {
    return weight;
  }

  private static long weigh(Notes notes) {
    return ENTRY_BYTES + (long) NOTE_BYTES * notes.notes().size() + 2L * notes.text().length();
  }
}
