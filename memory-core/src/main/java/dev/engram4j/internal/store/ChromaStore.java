package dev.engram4j.internal.store;

import dev.engram4j.EngramException;
import dev.engram4j.internal.store.ChromaValues.Head;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The store in one Chroma collection that all owners share. A turn touches records only by their
 * computed ids; filters, which cost a scan of the collection, serve erasure and maintenance.
 */
final class ChromaStore implements Store, StoreExtras {
  // Nobody searches these vectors, so the index is as cheap as it can be.
  private static final Map<String, Object> INDEX =
      Map.of("sync_threshold", 100, "ef_construction", 8, "max_neighbors", 4);

  private final ChromaHttp http;
  private final ChromaValues values;
  private final ChromaJournals journals;
  private final Catalog catalog;

  private ChromaStore(ChromaHttp http, ChromaValues values, Catalog catalog) {
    this.http = http;
    this.values = values;
    this.journals = new ChromaJournals(values, http.location());
    this.catalog = catalog;
  }

  static Store open(ChromaLocation location, StoreOptions options) {
    ChromaHttp http = new ChromaHttp(location, options);
    ChromaDatabase database = new ChromaDatabase(http, location, options.createSchema());
    String name = location.collection();
    Optional<ChromaCollection> records =
        database.collection(name + "-journal", Map.of("engram4j_journal_of", name), INDEX);
    if (records.isEmpty()) {
      throw EngramException.permanent(
          "There is no store at %s: it has no collection %s-journal, and schema creation is off."
              .formatted(location, name),
          null);
    }
    return new ChromaStore(
        http, new ChromaValues(records.get()), new ChromaCatalog(database, name));
  }

  @Override
  public boolean append(String journal, long sequence, byte[] payload) {
    return journals.append(journal, sequence, payload);
  }

  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    return journals.append(journal, after, payload);
  }

  @Override
  public Optional<List<byte[]>> read(String journal, Position after, int limit) {
    return journals.read(journal, after, limit);
  }

  @Override
  public void appendAll(String journal, long from, List<byte[]> payloads) {
    journals.appendAll(journal, from, payloads);
  }

  @Override
  public List<byte[]> read(String journal, long from, int limit) {
    return journals.read(journal, from, limit);
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    journals.overwrite(journal, payloads);
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> blobs) {
    String family = family(journal);
    Map<String, byte[]> byId = new HashMap<>();
    List<String> split = new ArrayList<>();
    blobs.forEach(
        (key, value) -> {
          byId.put(family + key, value);
          if (ChromaValues.needsParts(value)) {
            split.add(family + key);
          }
        });
    // A deletion that overlapped an earlier write may have left a head without its parts.
    values.delete(
        values.heads(split).values().stream()
            .filter(head -> values.load(head).isEmpty())
            .map(Head::id)
            .toList());
    values.create(byId, id -> Optional.of(family));
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    Map<String, byte[]> found = new HashMap<>();
    for (Head head : values.heads(ids(journal, keys)).values()) {
      values.load(head).ifPresent(value -> found.put(key(head.id()), value));
    }
    return found;
  }

  /**
   * Includes the keys of large blobs that were written only in part, so that erasure finds them.
   */
  @Override
  public List<String> blobKeys(String journal) {
    return Stream.concat(
            values.inGroup(family(journal)).stream(),
            values.partsUnder(family(journal)).stream().map(ChromaValues::headOf))
        .distinct()
        .map(ChromaStore::key)
        .toList();
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    List<String> ids = ids(journal, keys);
    Map<String, Head> heads = values.heads(ids);
    values.delete(heads.keySet());

    Set<String> mayHaveParts = new HashSet<>(ids);
    heads.values().stream().filter(h -> !h.isSplit()).map(Head::id).forEach(mayHaveParts::remove);
    if (!mayHaveParts.isEmpty()) {
      values.delete(
          values.partsUnder(family(journal)).stream()
              .filter(part -> mayHaveParts.contains(ChromaValues.headOf(part)))
              .toList());
    }
  }

  @Override
  public List<String> journals(String prefix, String after, int limit) {
    return journals.names(prefix).stream()
        .filter(name -> name.compareTo(after) > 0)
        .limit(limit)
        .toList();
  }

  /** Does nothing: Chroma offers no way to clear deleted records from its files. */
  @Override
  public void scrub() {}

  @Override
  public Optional<Catalog> catalog() {
    return Optional.of(catalog);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public String location() {
    return http.location();
  }

  @Override
  public void close() {
    http.close();
  }

  private static String family(String journal) {
    return "b/" + journal + "/";
  }

  private static List<String> ids(String journal, Collection<String> keys) {
    return keys.stream().map(family(journal)::concat).toList();
  }

  private static String key(String id) {
    return id.substring(id.lastIndexOf('/') + 1);
  }
}
