package dev.engram4j.internal.store;

import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * A readable copy of the memories with their embeddings, for a store's own tools to browse and
 * query. It is derived from the journals, and recall never reads it.
 */
public interface Catalog {

  /** One memory, identified within its journal by its serial number. */
  @SuppressWarnings("ArrayRecordComponent") // Handed over once, never compared.
  record Item(long serial, String text, float[] vector, Map<String, String> metadata) {}

  /** Returns whether items are added. If not, erasure still covers those that were. */
  default boolean isKept() {
    return true;
  }

  /** Adds items to the collection of one embedder. Adding an item again changes nothing. */
  void add(String embedder, String journal, List<Item> items);

  /** Deletes items from the collections of all embedders. */
  void delete(String journal, Collection<Long> serials);

  /** Deletes a journal's items with a lower serial from the collections of all embedders. */
  void deleteBelow(String journal, long serial);
}
