package dev.engram4j.internal.store;

import dev.engram4j.internal.support.Batches;
import dev.engram4j.spi.store.Position;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * The statements that keep commits and blobs in a database's two tables. Rows are always written in
 * key order, so that two transactions do not each wait for a row of the other's.
 */
interface Tables {
  /** Stands for a payload that is missing or cannot be put together. */
  byte[] MISSING = {};

  /** Writes a commit unless its slot is taken, and returns whether this call wrote it. */
  boolean insert(String journal, long slot, byte[] payload) throws SQLException;

  /** Does the same to the slot after a position, and only if that commit is there. */
  boolean insertAfter(String journal, Position after, byte[] payload) throws SQLException;

  /** Writes commits to those of their slots that are free. */
  void insertAll(String journal, SortedMap<Long, byte[]> payloads) throws SQLException;

  /**
   * Returns the commits of {@code limit} slots, and at least one later commit if there is any and a
   * slot is missing. The payloads of the later ones may be left out.
   *
   * @param cutsFirst whether only the stamp of the slot {@code from} is wanted, since it may be
   *     large
   */
  SortedMap<Long, byte[]> commits(String journal, long from, int limit, boolean cutsFirst)
      throws SQLException;

  void overwrite(String journal, SortedMap<Long, byte[]> payloads) throws SQLException;

  void putBlobs(String journal, SortedMap<String, byte[]> blobs) throws SQLException;

  Map<String, byte[]> getBlobs(String journal, Collection<String> keys) throws SQLException;

  /** Returns the keys from one string on, and before another. */
  List<String> blobKeys(String journal, String start, String end) throws SQLException;

  void deleteBlobs(String journal, SortedSet<String> keys) throws SQLException;

  /** Returns the first names that sort strictly between two strings, in any order. */
  List<String> journals(String start, String end, int limit) throws SQLException;

  /** The arguments of one statement that ends in {@code journal = ? AND key IN (%s)}. */
  final class KeyList {
    private static final int KEYS_PER_STATEMENT = 512;

    private final Object[] arguments;

    private KeyList(String journal, List<?> keys) {
      // Padding to a power of two keeps the number of prepared statements small.
      arguments = new Object[1 + Integer.highestOneBit(2 * keys.size() - 1)];
      Arrays.setAll(arguments, i -> i == 0 ? journal : keys.get(Math.min(i, keys.size()) - 1));
    }

    /** Shares keys out, in order, among as many statements as they need. */
    static List<KeyList> of(String journal, Collection<?> keys) {
      return Batches.of(keys, KEYS_PER_STATEMENT).stream()
          .map(batch -> new KeyList(journal, batch))
          .toList();
    }

    /** Returns a statement with a placeholder for each key where it had {@code %s}. */
    String fill(String sql) {
      return sql.formatted(String.join(",", Collections.nCopies(arguments.length - 1, "?")));
    }

    Object[] arguments() {
      return arguments;
    }
  }
}
