package dev.engram4j.internal.store;

import dev.engram4j.internal.support.Batches;
import dev.engram4j.spi.store.Position;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The store on MySQL and MariaDB, which refuse a statement or a row larger than {@code
 * max_allowed_packet}. So a payload is split into {@linkplain PayloadPart parts}, each a row.
 *
 * <p>Whoever inserts part 0 has won the key, and adds the other parts in the same transaction. One
 * statement reads all the parts, and so sees them from one moment.
 */
final class SplitRowStore extends JdbcStore {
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
      "SELECT journal FROM engram4j_commits WHERE journal >= ? AND journal < ?"
          + " GROUP BY journal ORDER BY journal LIMIT ?";
  private static final String GET_BLOBS =
      "SELECT name, part, parts, payload FROM engram4j_blobs WHERE journal = ? AND name IN (%s)";

  private static final TableWriter COMMITS = new TableWriter("engram4j_commits", "slot");
  private static final TableWriter BLOBS = new TableWriter("engram4j_blobs", "name");

  /** More than a row's keys and punctuation take in a statement. */
  private static final int ROW_OVERHEAD = 200;

  SplitRowStore(Database database) {
    super(database);
  }

  @Override
  public boolean append(String journal, long sequence, byte[] payload) {
    return atomically(payload, session -> COMMITS.insert(session, journal, sequence, payload))
        || holds(journal, sequence, payload);
  }

  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    long last = after.sequence();
    Object[] first = {
      PayloadPart.count(payload), PayloadPart.cut(payload, 0), journal, last, after.stampBytes()
    };
    Database.Work<Boolean> insert =
        session -> {
          boolean won = session.update(APPEND_AFTER, first) == 1;
          if (won) {
            COMMITS.insertRest(session, journal, last + 1, payload);
          }
          return won;
        };
    return atomically(payload, insert) || holds(journal, last + 1, payload);
  }

  /** Spares a payload of one part, as nearly all are, the round trips of a transaction. */
  private boolean atomically(byte[] payload, Database.Work<Boolean> insert) {
    return PayloadPart.count(payload) == 1 ? write(insert) : transact(insert);
  }

  @Override
  public void appendAll(String journal, long from, List<byte[]> payloads) {
    transactOn(payloads, session -> COMMITS.insertAll(session, journal, numbered(from, payloads)));
  }

  @Override
  SortedMap<Long, byte[]> commits(String journal, long from, int limit, boolean cutsFirst) {
    long end = from + limit;
    Object[] arguments = {
      journal, cutsFirst ? from : 0, journal, cutsFirst ? from + 1 : from, end, journal, end
    };
    return join(query(READ, row -> Map.entry(row.getLong(1), PayloadPart.read(row)), arguments));
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    transactOn(
        payloads.keySet(),
        session -> {
          SortedMap<Long, byte[]> replacements = new TreeMap<>(payloads);
          SortedSet<Long> taken = new TreeSet<>();
          for (KeyedStatement lock :
              KeyedStatement.of(LOCK_SLOTS, journal, replacements.keySet())) {
            taken.addAll(session.query(lock.sql(), row -> row.getLong(1), lock.arguments()));
          }
          replacements.keySet().retainAll(taken);
          COMMITS.delete(session, journal, taken);
          return COMMITS.insertAll(session, journal, replacements);
        });
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> blobs) {
    transactOn(blobs.keySet(), session -> BLOBS.insertAll(session, journal, new TreeMap<>(blobs)));
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    Map<String, byte[]> found = new HashMap<>();
    for (KeyedStatement get : KeyedStatement.of(GET_BLOBS, journal, keys)) {
      var rows =
          query(
              get.sql(),
              row -> Map.entry(row.getString(1), PayloadPart.read(row)),
              get.arguments());
      found.putAll(join(rows));
    }
    return found;
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    transactOn(keys, session -> BLOBS.delete(session, journal, new TreeSet<>(keys)));
  }

  @Override
  List<String> journalsBetween(String start, String end, int limit) {
    return query(JOURNALS, row -> row.getString(1), start, end, limit);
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
      for (var batch :
          Batches.of(
              payloads.entrySet(),
              Integer.MAX_VALUE,
              PayloadPart.MAX_BYTES,
              entry -> entry.getValue().length + ROW_OVERHEAD)) {
        if (batch.size() == 1) {
          insert(session, journal, batch.get(0).getKey(), batch.get(0).getValue());
        } else {
          Object[] arguments =
              batch.stream()
                  .flatMap(entry -> Stream.of(row(journal, entry.getKey(), entry.getValue(), 0)))
                  .toArray();
          session.updateOnce(insert + ", (?, ?, ?, ?, ?)".repeat(batch.size() - 1), arguments);
        }
      }
      return payloads.size();
    }

    /** Deletes every part of some keys, and returns the number of rows. */
    int delete(Session session, String journal, SortedSet<?> keys) throws SQLException {
      int rows = 0;
      for (KeyedStatement batch : KeyedStatement.of(delete, journal, keys)) {
        rows += session.update(batch.sql(), batch.arguments());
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
