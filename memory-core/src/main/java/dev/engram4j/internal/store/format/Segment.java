package dev.engram4j.internal.store.format;

import java.util.List;

/**
 * Names a part of the checkpoint: a blob with a copy of the live commits in a range, and perhaps
 * one with the search index of their memories. It replaces the segments that it overlaps.
 *
 * @param id random, so that no two writers share a blob
 * @param size about the number of its items; a long text counts as several
 * @param cards the kind of its index, or empty if it has none
 * @param standing the serials of the episodes that may bear on how to answer, newest first
 */
public record Segment(long first, long last, String id, int size, String cards, List<Long> standing)
    implements Entry {
  public String commitsBlob() {
    return Names.segmentBlob(id);
  }

  public String cardsBlob() {
    return commitsBlob() + ".c";
  }

  public List<String> blobs() {
    return List.of(commitsBlob(), cardsBlob());
  }
}
