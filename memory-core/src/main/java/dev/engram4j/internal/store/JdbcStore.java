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
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;

/** The store in two SQL tables. The primary key of a commit decides who wins a slot. */
final class JdbcStore implements Store, StoreExtras {
  /** Sorts after every character of a name or a key. */
  private static final String LAST = "~";

  @FunctionalInterface
  interface Call<T> {
    T run() throws SQLException;
  }

  @FunctionalInterface
  private interface Write {
    void run() throws SQLException;
  }

  private final Database database;
  private final Tables tables;
  private volatile boolean closed;

  private JdbcStore(Database database) {
    this.database = database;
    this.tables = database.tables();
  }

  static Store open(Database database, StoreOptions options) {
    JdbcStore store = new JdbcStore(database);
    try {
      return store.call("open", () -> store.withSchema(options.createSchema()));
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private Store withSchema(boolean mayCreate) throws SQLException {
    if (!database.hasSchema()) {
      if (!mayCreate) {
        throw EngramException.permanent(
            "The store at "
                + location()
                + " lacks the tables engram4j_commits and engram4j_blobs, and schema creation is"
                + " off. Create them as docs/stores.md shows, or switch it on.",
            null);
      }
      database.createSchema();
    }
    return this;
  }

  @Override
  public boolean append(String journal, long sequence, byte[] payload) {
    return call(
        "write to",
        () -> tables.insert(journal, sequence, payload) || holds(journal, sequence, payload));
  }

  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    long slot = after.sequence() + 1;
    return call(
        "write to",
        () -> tables.insertAfter(journal, after, payload) || holds(journal, slot, payload));
  }

  private boolean holds(String journal, long slot, byte[] payload) throws SQLException {
    return Arrays.equals(tables.commits(journal, slot, 1, false).get(slot), payload);
  }

  @Override
  public void appendAll(String journal, long from, List<byte[]> payloads) {
    SortedMap<Long, byte[]> slots = new TreeMap<>();
    payloads.forEach(payload -> slots.put(from + slots.size(), payload));
    writeUnlessEmpty(payloads, () -> tables.insertAll(journal, slots));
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
    SortedMap<Long, byte[]> found =
        call("read from", () -> tables.commits(journal, from, limit, cutsFirst));
    long last = found.isEmpty() ? from - 1 : found.lastKey();
    List<byte[]> payloads = new ArrayList<>(found.size());
    for (long slot = from; slot <= last && payloads.size() < limit; slot++) {
      payloads.add(found.getOrDefault(slot, Tables.MISSING));
    }
    return payloads;
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    writeUnlessEmpty(payloads.keySet(), () -> tables.overwrite(journal, new TreeMap<>(payloads)));
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> blobs) {
    writeUnlessEmpty(blobs.keySet(), () -> tables.putBlobs(journal, new TreeMap<>(blobs)));
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    return call("read from", () -> tables.getBlobs(journal, keys));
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
    return call("read from", () -> tables.blobKeys(journal, prefix, prefix + LAST));
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    writeUnlessEmpty(keys, () -> tables.deleteBlobs(journal, new TreeSet<>(keys)));
  }

  @Override
  public List<String> journals(String prefix, String after, int limit) {
    String end = prefix + LAST;
    String start = after.compareTo(prefix) < 0 ? justBefore(prefix) : after;
    return call("read from", () -> tables.journals(start, end, limit)).stream().sorted().toList();
  }

  /** Returns a string that sorts before every name with a prefix, and after all earlier names. */
  private static String justBefore(String prefix) {
    int last = prefix.length() - 1;
    return prefix.substring(0, last) + (char) (prefix.charAt(last) - 1) + LAST;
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

  private void writeUnlessEmpty(Collection<?> rows, Write write) {
    if (!rows.isEmpty()) {
      call(
          "write to",
          () -> {
            write.run();
            return rows;
          });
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
