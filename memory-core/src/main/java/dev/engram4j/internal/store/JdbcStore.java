package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The store in two SQL tables. The primary key of a commit decides who wins a slot. Subclasses
 * write rows in key order, so that two transactions do not each wait for a row of the other's.
 */
abstract class JdbcStore implements Store, StoreExtras {
  /** Stands for a payload that is missing or cannot be put together. */
  static final byte[] MISSING = {};

  /** Sorts before every character of a name or a key. */
  private static final String FIRST = " ";

  /** Sorts after every such character. */
  private static final String LAST = "~";

  private static final String BLOB_KEYS =
      "SELECT DISTINCT name FROM engram4j_blobs WHERE journal = ? AND name >= ? AND name < ?";

  @FunctionalInterface
  private interface Call<T> {
    T run() throws SQLException;
  }

  final Database database;
  private volatile boolean closed;

  JdbcStore(Database database) {
    this.database = database;
  }

  static Store open(Database database, StoreOptions options) {
    JdbcStore store = database.newStore();
    try {
      return store.call("open", () -> store.withSchema(options));
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private Store withSchema(StoreOptions options) throws SQLException {
    if (!database.hasSchema()) {
      if (!options.createSchema()) {
        throw EngramException.permanent(
            "The store at "
                + location()
                + " lacks the tables engram4j_commits and engram4j_blobs, and schema creation is"
                + " off. Create them as docs/stores.md shows, or switch it on.",
            null);
      }
      database.createSchema();
    }
    options.refuseUnlessAccepted(location(), database.unsafeSettings());
    return this;
  }

  /**
   * Returns the commits of {@code limit} slots, and at least one later commit if there is any and a
   * slot is missing. The payloads of the later ones may be left out.
   *
   * @param cutsFirst whether only the stamp of the slot {@code from} is wanted, since it may be
   *     large
   */
  abstract SortedMap<Long, byte[]> commits(String journal, long from, int limit, boolean cutsFirst);

  /** Returns the first names of journals from one string on and before another, in any order. */
  abstract List<String> journalsBetween(String start, String end, int limit);

  /** Returns whether a slot holds a payload, as it does after an append whose reply was lost. */
  final boolean holds(String journal, long slot, byte[] payload) {
    return Arrays.equals(commits(journal, slot, 1, false).get(slot), payload);
  }

  static SortedMap<Long, byte[]> numbered(long from, List<byte[]> payloads) {
    SortedMap<Long, byte[]> slots = new TreeMap<>();
    payloads.forEach(payload -> slots.put(from + slots.size(), payload));
    return slots;
  }

  @Override
  public List<byte[]> read(String journal, long from, int limit) {
    return read(journal, from, limit, false);
  }

  @Override
  public Optional<List<byte[]>> read(String journal, Position after, int limit) {
    return after.restOf(read(journal, after.sequence(), limit + 1, true));
  }

  private List<byte[]> read(String journal, long from, int limit, boolean cutsFirst) {
    SortedMap<Long, byte[]> found = commits(journal, from, limit, cutsFirst);
    long last = found.isEmpty() ? from - 1 : found.lastKey();
    List<byte[]> payloads = new ArrayList<>(found.size());
    for (long slot = from; slot <= last && payloads.size() < limit; slot++) {
      payloads.add(found.getOrDefault(slot, MISSING));
    }
    return payloads;
  }

  @Override
  public List<String> blobKeys(String journal) {
    return keysStarting(journal, "");
  }

  @Override
  public Optional<List<String>> blobKeys(String journal, List<String> prefixes) {
    return Optional.of(
        prefixes.stream().flatMap(one -> keysStarting(journal, one).stream()).toList());
  }

  private List<String> keysStarting(String journal, String prefix) {
    // Some values of MySQL's sql_mode read an empty string as NULL.
    String start = prefix.isEmpty() ? FIRST : prefix;
    return query(BLOB_KEYS, row -> row.getString(1), journal, start, prefix + LAST);
  }

  @Override
  public List<String> journals(String prefix, String after, int limit) {
    String start = after.compareTo(prefix) < 0 ? prefix : after + FIRST;
    return journalsBetween(start, prefix + LAST, limit).stream().sorted().toList();
  }

  @Override
  public void inBulk(Runnable work) {
    database.deferDurability(true);
    try {
      work.run();
    } finally {
      database.deferDurability(false);
      scrub();
    }
  }

  @Override
  public boolean tryInTransaction(Runnable work) {
    return call("write to", () -> database.tryInTransaction(work));
  }

  @Override
  public void scrub() {
    try {
      database.scrub();
    } catch (SQLException e) {
      throw failure("clear erased data from", e);
    }
  }

  @Override
  public boolean isRemote() {
    return database.isRemote();
  }

  @Override
  public String location() {
    return database.location();
  }

  @Override
  public void close() {
    closed = true;
    database.close();
  }

  final <T> List<T> query(String sql, Session.RowReader<T> reader, Object... arguments) {
    return call("read from", () -> database.query(sql, reader, arguments));
  }

  final <T> T write(Database.Work<T> work) {
    return call("write to", () -> database.write(work));
  }

  final <T> T writeDurably(Database.Work<T> work) {
    return call("write to", () -> database.writeDurably(work));
  }

  final <T> T transact(Database.Work<T> work) {
    return call("write to", () -> database.transact(work));
  }

  /** Runs a transaction, unless it has no rows to write. */
  final void transactOn(Collection<?> rows, Database.Work<?> work) {
    if (!rows.isEmpty()) {
      var unused = transact(work);
    }
  }

  private <T> T call(String action, Call<T> call) {
    if (closed) {
      throw Failures.closed(location());
    }
    try {
      return call.run();
    } catch (SQLException e) {
      throw failure(action, e);
    }
  }

  private EngramException failure(String action, SQLException thrown) {
    // A failed batch quotes its rows; the failure chained to it has only the reason.
    SQLException cause = thrown.getNextException() == null ? thrown : thrown.getNextException();
    String message =
        "Could not " + action + " the store at " + location() + ": " + cause.getMessage();
    return database.isTransient(cause)
        ? EngramException.retryable(message, cause)
        : EngramException.permanent(message, cause);
  }
}
