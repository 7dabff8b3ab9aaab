package dev.engram4j.internal.store;

import dev.engram4j.spi.store.Position;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The tables of MySQL and MariaDB, which refuse a statement or a row larger than {@code
 * max_allowed_packet}. So a payload is split into {@linkplain PayloadPart parts}, each a row.
 *
 * <p>Whoever inserts part 0 has won the key, and adds the other parts in the same transaction. One
 * statement reads all the parts, and so sees them from one moment.
 */
final class SplitRows implements Tables {
  private static final String APPEND_AFTER =
      "INSERT IGNORE INTO engram4j_commits (journal, slot, part, parts, payload)"
          + " SELECT journal, slot + 1, 0, ?, ? FROM engram4j_commits"
          + " WHERE journal = ? AND slot = ? AND part = 0 AND substr(payload, 2, 4) = ?";
  // A slot of which only the stamp is wanted, the slots after it, and the first beyond those.
  private static final String READ =
      """
      SELECT slot, 0, 1, substr(payload, 1, 5) FROM engram4j_commits
      WHERE journal = ? AND slot = ? AND part = 0
      UNION ALL
      SELECT slot, part, parts, payload FROM engram4j_commits
      WHERE journal = ? AND slot >= ? AND slot < ?
      UNION ALL
      SELECT min(slot), 0, 0, NULL FROM engram4j_commits
      WHERE journal = ? AND slot >= ? HAVING min(slot) IS NOT NULL""";
  private static final String LOCK_SLOTS =
      "SELECT slot FROM engram4j_commits WHERE journal = ? AND slot IN (%s) FOR UPDATE";
  private static final String JOURNALS =
      "SELECT journal FROM engram4j_commits WHERE journal > ? AND journal < ?"
          + " GROUP BY journal ORDER BY journal LIMIT ?";
  private static final String GET_BLOBS =
      "SELECT name, part, parts, payload FROM engram4j_blobs WHERE journal = ? AND name IN (%s)";
  private static final String BLOB_KEYS =
      "SELECT DISTINCT name FROM engram4j_blobs WHERE journal = ? AND name >= ? AND name < ?";

  private static final TableWriter COMMITS = new TableWriter("engram4j_commits", "slot");
  private static final TableWriter BLOBS = new TableWriter("engram4j_blobs", "name");

  /** More than a row's keys and punctuation take in a statement. */
  private static final int ROW_OVERHEAD = 200;

  private final Database database;

  SplitRows(Database database) {
    this.database = database;
  }

  @Override
  public boolean insert(String journal, long slot, byte[] payload) throws SQLException {
    return atomically(payload, session -> COMMITS.insert(session, journal, slot, payload));
  }

  @Override
  public boolean insertAfter(String journal, Position after, byte[] payload) throws SQLException {
    long last = after.sequence();
    Object[] first = {
      PayloadPart.count(payload), PayloadPart.cut(payload, 0), journal, last, after.stampBytes()
    };
    return atomically(
        payload,
        session -> {
          boolean won = session.update(APPEND_AFTER, first) == 1;
          if (won) {
            COMMITS.insertRest(session, journal, last + 1, payload);
          }
          return won;
        });
  }

  /** Spares a payload of one part, as nearly all are, the round trips of a transaction. */
  private boolean atomically(byte[] payload, Database.Work<Boolean> insert) throws SQLException {
    return PayloadPart.count(payload) == 1 ? database.write(insert) : database.transact(insert);
  }

  @Override
  public void insertAll(String journal, SortedMap<Long, byte[]> payloads) throws SQLException {
    database.transact(session -> COMMITS.insertAll(session, journal, payloads));
  }

  @Override
  public SortedMap<Long, byte[]> commits(String journal, long from, int limit, boolean cutsFirst)
      throws SQLException {
    long end = from + limit;
    Object[] arguments = {
      journal, cutsFirst ? from : 0, journal, cutsFirst ? from + 1 : from, end, journal, end
    };
    return join(
        database.query(READ, row -> Map.entry(row.getLong(1), PayloadPart.read(row)), arguments));
  }

  @Override
  public void overwrite(String journal, SortedMap<Long, byte[]> payloads) throws SQLException {
    database.transact(
        session -> {
          SortedSet<Long> taken = new TreeSet<>();
          for (KeyList slots : KeyList.of(journal, payloads.keySet())) {
            taken.addAll(
                session.query(slots.fill(LOCK_SLOTS), row -> row.getLong(1), slots.arguments()));
          }
          SortedMap<Long, byte[]> replacements = new TreeMap<>(payloads);
          replacements.keySet().retainAll(taken);
          COMMITS.delete(session, journal, taken);
          return COMMITS.insertAll(session, journal, replacements);
        });
  }

  @Override
  public void putBlobs(String journal, SortedMap<String, byte[]> blobs) throws SQLException {
    database.transact(session -> BLOBS.insertAll(session, journal, blobs));
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) throws SQLException {
    Map<String, byte[]> found = new HashMap<>();
    for (KeyList batch : KeyList.of(journal, keys)) {
      found.putAll(
          join(
              database.query(
                  batch.fill(GET_BLOBS),
                  row -> Map.entry(row.getString(1), PayloadPart.read(row)),
                  batch.arguments())));
    }
    return found;
  }

  @Override
  public List<String> blobKeys(String journal, String start, String end) throws SQLException {
    return database.query(BLOB_KEYS, row -> row.getString(1), journal, neverEmpty(start), end);
  }

  @Override
  public void deleteBlobs(String journal, SortedSet<String> keys) throws SQLException {
    database.transact(session -> BLOBS.delete(session, journal, keys));
  }

  @Override
  public List<String> journals(String start, String end, int limit) throws SQLException {
    return database.query(JOURNALS, row -> row.getString(1), neverEmpty(start), end, limit);
  }

  /** Some values of sql_mode read an empty string as NULL. A space sorts before every name too. */
  private static String neverEmpty(String start) {
    return start.isEmpty() ? " " : start;
  }

  private static <K extends Comparable<K>> SortedMap<K, byte[]> join(
      List<Map.Entry<K, PayloadPart>> rows) {
    Map<K, List<PayloadPart>> parts = new HashMap<>();
    for (Map.Entry<K, PayloadPart> row : rows) {
      parts.computeIfAbsent(row.getKey(), key -> new ArrayList<>()).add(row.getValue());
    }
    SortedMap<K, byte[]> payloads = new TreeMap<>();
    parts.forEach((key, ofKey) -> payloads.put(key, PayloadPart.join(ofKey)));
    return payloads;
  }

  /** The writes that are alike for commits and blobs. */
  private static final class TableWriter {
    private final String insert;
    private final String replace;
    private final String delete;

    TableWriter(String name, String key) {
      String row =
          " INTO %s (journal, %s, part, parts, payload) VALUES (?, ?, ?, ?, ?)"
              .formatted(name, key);
      // Only IGNORE counts a duplicate as no row, whatever the driver's settings.
      this.insert = "INSERT IGNORE" + row;
      this.replace = "REPLACE" + row;
      this.delete = "DELETE FROM " + name + " WHERE journal = ? AND " + key + " IN (%s)";
    }

    /** Writes a payload unless its key is taken, and returns whether it did. */
    boolean insert(Session session, String journal, Object key, byte[] payload)
        throws SQLException {
      boolean won = session.update(insert, row(journal, key, payload, 0)) == 1;
      if (won) {
        insertRest(session, journal, key, payload);
      }
      return won;
    }

    /** Writes the parts after the first, over any that a damaged payload left behind. */
    void insertRest(Session session, String journal, Object key, byte[] payload)
        throws SQLException {
      for (int part = 1; part < PayloadPart.count(payload); part++) {
        session.update(replace, row(journal, key, payload, part));
      }
    }

    /**
     * Writes payloads to those of their keys that are free, and returns the number of keys. Small
     * ones share a statement, which is no larger than a part. A JDBC batch would not do: MySQL's
     * driver sends it row by row, and hides the cause when its connection breaks.
     */
    int insertAll(Session session, String journal, SortedMap<?, byte[]> payloads)
        throws SQLException {
      List<Object[]> batch = new ArrayList<>();
      int bytes = 0;
      for (Map.Entry<?, byte[]> entry : payloads.entrySet()) {
        byte[] payload = entry.getValue();
        bytes += payload.length + ROW_OVERHEAD;
        if (bytes > PayloadPart.MAX_BYTES) {
          flush(session, batch);
          bytes = payload.length + ROW_OVERHEAD;
        }
        if (PayloadPart.count(payload) == 1) {
          batch.add(row(journal, entry.getKey(), payload, 0));
        } else {
          insert(session, journal, entry.getKey(), payload);
        }
      }
      flush(session, batch);
      return payloads.size();
    }

    private void flush(Session session, List<Object[]> batch) throws SQLException {
      if (!batch.isEmpty()) {
        String sql = insert + ", (?, ?, ?, ?, ?)".repeat(batch.size() - 1);
        session.updateOnce(sql, batch.stream().flatMap(Arrays::stream).toArray());
        batch.clear();
      }
    }

    /** Deletes every part of some keys, and returns the number of rows. */
    int delete(Session session, String journal, SortedSet<?> keys) throws SQLException {
      int rows = 0;
      for (KeyList batch : KeyList.of(journal, keys)) {
        rows += session.update(batch.fill(delete), batch.arguments());
      }
      return rows;
    }

    private static Object[] row(String journal, Object key, byte[] payload, int part) {
      return new Object[] {
        journal, key, part, PayloadPart.count(payload), PayloadPart.cut(payload, part)
      };
    }
  }
}
