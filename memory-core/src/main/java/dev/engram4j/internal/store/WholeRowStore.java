package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntBinaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The store on SQLite and PostgreSQL, which have one row for each commit or blob. */
final class WholeRowStore extends JdbcStore {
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
        SELECT min(journal) FROM engram4j_commits WHERE journal >= ?
        UNION ALL
        SELECT (SELECT min(journal) FROM engram4j_commits WHERE journal > name)
        FROM names WHERE name < ?)
      SELECT name FROM names WHERE name < ? LIMIT ?""";
  private static final String GET_BLOBS =
      "SELECT name, payload FROM engram4j_blobs WHERE journal = ? AND name IN (%s)";
  private static final String DELETE_BLOB =
      "DELETE FROM engram4j_blobs WHERE journal = ? AND name = ?";

  private final @Nullable IntBinaryOperator padding;
  private final boolean isForErasure;
  private final String append;
  private final String appendAfter;
  private final String overwrite;
  private final String putBlob;

  /** Takes what gives a row's {@link Padding} from its names and payload, if rows have any. */
  WholeRowStore(Database database, @Nullable IntBinaryOperator padding) {
    this(database, padding, false);
  }

  private WholeRowStore(
      Database database, @Nullable IntBinaryOperator padding, boolean isForErasure) {
    super(database);
    this.isForErasure = isForErasure;
    this.padding = padding;
    String column = padding == null ? "" : ", padding";
    String value = padding == null ? "" : ", zeroblob(?)";
    append = APPEND.formatted(column, value);
    appendAfter = APPEND_AFTER.formatted(column, value);
    overwrite = OVERWRITE.formatted(padding == null ? "" : ", padding = zeroblob(?)");
    putBlob = PUT_BLOB.formatted(column, value);
  }

  @Override
  public boolean append(String journal, long sequence, byte[] payload) {
    return insert(append, row(payload, journal, sequence)) || holds(journal, sequence, payload);
  }

  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    Object[] arguments = row(payload, journal, after.sequence(), after.stampBytes());
    return insert(appendAfter, arguments) || holds(journal, after.sequence() + 1, payload);
  }

  @Override
  public Store forErasure() {
    return new WholeRowStore(database, padding, true);
  }

  @Override
  public void appendAll(String journal, long from, List<byte[]> payloads) {
    writeAll(append, journal, numbered(from, payloads));
  }

  @Override
  SortedMap<Long, byte[]> commits(String journal, long from, int limit, boolean cutsFirst) {
    SortedMap<Long, byte[]> found = new TreeMap<>();
    Object[] arguments = {cutsFirst ? from : 0, journal, from, limit};
    query(READ, row -> Map.entry(row.getLong(1), payload(row)), arguments)
        .forEach(commit -> found.put(commit.getKey(), commit.getValue()));
    return found;
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    writeAll(overwrite, journal, new TreeMap<>(payloads));
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> blobs) {
    writeAll(putBlob, journal, new TreeMap<>(blobs));
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    Map<String, byte[]> found = new HashMap<>();
    for (KeyedStatement get : KeyedStatement.of(GET_BLOBS, journal, keys)) {
      query(get.sql(), row -> Map.entry(row.getString(1), payload(row)), get.arguments())
          .forEach(blob -> found.put(blob.getKey(), blob.getValue()));
    }
    return found;
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    List<Object[]> rows = keys.stream().sorted().map(key -> new Object[] {journal, key}).toList();
    transactOn(rows, session -> session.batch(DELETE_BLOB, rows));
  }

  @Override
  List<String> journalsBetween(String start, String end, int limit) {
    return query(JOURNALS, row -> row.getString(1), start, end, end, limit);
  }

  private boolean insert(String sql, Object[] arguments) {
    Database.Work<Boolean> work = session -> session.update(sql, arguments) == 1;
    return isForErasure ? writeDurably(work) : write(work);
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

  private void writeAll(String sql, String journal, SortedMap<?, byte[]> payloads) {
    List<Object[]> rows = new ArrayList<>();
    payloads.forEach((key, payload) -> rows.add(row(payload, journal, key)));
    transactOn(rows, session -> session.batch(sql, rows));
  }

  private static byte[] payload(ResultSet row) throws SQLException {
    return requireNonNullElse(row.getBytes(2), MISSING);
  }
}
