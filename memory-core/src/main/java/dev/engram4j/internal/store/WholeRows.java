package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spi.store.Position;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tables of SQLite and PostgreSQL, which have one row for each commit or blob. */
final class WholeRows implements Tables {
  // The statements that write take the payload first, and have room for its padding after it.
  private static final String APPEND =
      "INSERT INTO engram4j_commits (payload%s, journal, slot) VALUES (?%s, ?, ?)"
          + " ON CONFLICT DO NOTHING";
  private static final String APPEND_AFTER =
      "INSERT INTO engram4j_commits (payload%s, journal, slot)"
          + " SELECT ?%s, journal, slot + 1 FROM engram4j_commits"
          + " WHERE journal = ? AND slot = ? AND substr(payload, 2, 4) = ? ON CONFLICT DO NOTHING";
  private static final String OVERWRITE =
      "UPDATE engram4j_commits SET payload = ?%s WHERE journal = ? AND slot = ?";
  private static final String PUT_BLOB =
      "INSERT INTO engram4j_blobs (payload%s, journal, name) VALUES (?%s, ?, ?)"
          + " ON CONFLICT DO NOTHING";

  // The first parameter names a slot of which only the stamp is wanted.
  private static final String READ =
      "SELECT slot, CASE WHEN slot = ? THEN substr(payload, 1, 5) ELSE payload END"
          + " FROM engram4j_commits WHERE journal = ? AND slot >= ? ORDER BY slot LIMIT ?";
  // Skips from each name to the next in the primary key, so no particular slot need exist.
  private static final String JOURNALS =
      """
      WITH RECURSIVE names (name) AS (
        SELECT min(journal) FROM engram4j_commits WHERE journal > ?
        UNION ALL
        SELECT (SELECT min(journal) FROM engram4j_commits WHERE journal > name)
        FROM names WHERE name < ?)
      SELECT name FROM names WHERE name < ? LIMIT ?""";
  private static final String GET_BLOBS =
      "SELECT name, payload FROM engram4j_blobs WHERE journal = ? AND name IN (%s)";
  private static final String BLOB_KEYS =
      "SELECT name FROM engram4j_blobs WHERE journal = ? AND name >= ? AND name < ?";
  private static final String DELETE_BLOB =
      "DELETE FROM engram4j_blobs WHERE journal = ? AND name = ?";

  private final Database database;
  private final @Nullable IntBinaryOperator padding;
  private final String append;
  private final String appendAfter;
  private final String overwrite;
  private final String putBlob;

  /** Takes what gives a row's {@link Padding} from its names and payload, if rows have any. */
  WholeRows(Database database, @Nullable IntBinaryOperator padding) {
    this.database = database;
    this.padding = padding;
    String column = padding == null ? "" : ", padding";
    String value = padding == null ? "" : ", zeroblob(?)";
    append = APPEND.formatted(column, value);
    appendAfter = APPEND_AFTER.formatted(column, value);
    overwrite = OVERWRITE.formatted(padding == null ? "" : ", padding = zeroblob(?)");
    putBlob = PUT_BLOB.formatted(column, value);
  }

  @Override
  public boolean insert(String journal, long slot, byte[] payload) throws SQLException {
    return database.write(session -> session.update(append, row(payload, journal, slot)) == 1);
  }

  @Override
  public boolean insertAfter(String journal, Position after, byte[] payload) throws SQLException {
    Object[] arguments = row(payload, journal, after.sequence(), after.stampBytes());
    return database.write(session -> session.update(appendAfter, arguments) == 1);
  }

  @Override
  public void insertAll(String journal, SortedMap<Long, byte[]> payloads) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    payloads.forEach((slot, bytes) -> rows.add(row(bytes, journal, slot)));
    writeAll(append, rows);
  }

  @Override
  public SortedMap<Long, byte[]> commits(String journal, long from, int limit, boolean cutsFirst)
      throws SQLException {
    SortedMap<Long, byte[]> found = new TreeMap<>();
    Object[] arguments = {cutsFirst ? from : 0, journal, from, limit};
    database
        .query(READ, row -> Map.entry(row.getLong(1), payload(row)), arguments)
        .forEach(commit -> found.put(commit.getKey(), commit.getValue()));
    return found;
  }

  @Override
  public void overwrite(String journal, SortedMap<Long, byte[]> payloads) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    payloads.forEach((slot, bytes) -> rows.add(row(bytes, journal, slot)));
    writeAll(overwrite, rows);
  }

  @Override
  public void putBlobs(String journal, SortedMap<String, byte[]> blobs) throws SQLException {
    List<Object[]> rows = new ArrayList<>();
    blobs.forEach((key, bytes) -> rows.add(row(bytes, journal, key)));
    writeAll(putBlob, rows);
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) throws SQLException {
    Map<String, byte[]> found = new HashMap<>();
    for (KeyList batch : KeyList.of(journal, keys)) {
      database
          .query(
              batch.fill(GET_BLOBS),
              row -> Map.entry(row.getString(1), payload(row)),
              batch.arguments())
          .forEach(blob -> found.put(blob.getKey(), blob.getValue()));
    }
    return found;
  }

  @Override
  public List<String> blobKeys(String journal, String start, String end) throws SQLException {
    return database.query(BLOB_KEYS, row -> row.getString(1), journal, start, end);
  }

  @Override
  public void deleteBlobs(String journal, SortedSet<String> keys) throws SQLException {
    writeAll(DELETE_BLOB, keys.stream().map(key -> new Object[] {journal, key}).toList());
  }

  @Override
  public List<String> journals(String start, String end, int limit) throws SQLException {
    return database.query(JOURNALS, row -> row.getString(1), start, end, end, limit);
  }

  /** Returns the arguments of a statement that writes. Names are ASCII, so a byte a character. */
  private Object[] row(byte[] payload, Object... keys) {
    List<Object> arguments = new ArrayList<>(List.of(keys));
    if (padding != null) {
      int names =
          Stream.of(keys).mapToInt(key -> key instanceof String name ? name.length() : 0).sum();
      arguments.add(0, padding.applyAsInt(names, payload.length));
    }
    arguments.add(0, payload);
    return arguments.toArray();
  }

  private void writeAll(String sql, List<Object[]> rows) throws SQLException {
    database.transact(session -> session.batch(sql, rows));
  }

  private static byte[] payload(ResultSet row) throws SQLException {
    return requireNonNullElse(row.getBytes(2), MISSING);
  }
}
