package dev.engram4j.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.engram4j.internal.store.ChromaCollection.ChromaRecord;
import dev.engram4j.internal.support.Clip;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One collection for each embedder, with a record for each memory. Being only a copy, it trims text
 * and leaves out metadata that Chroma Cloud's quotas would refuse.
 */
final class ChromaCatalog implements Catalog {
  private static final Logger log = LoggerFactory.getLogger(ChromaCatalog.class);

  private static final String CATALOG_OF = "engram4j_catalog_of";
  private static final String JOURNAL = "engram4j_journal";
  private static final String SERIAL = "engram4j_serial";
  private static final Map<String, Object> INDEX = Map.of("space", "cosine", "sync_threshold", 100);

  private static final int DOCUMENT_BYTES = 16_384;
  private static final int VALUE_BYTES = 4_096;
  private static final int COLLECTION_VALUE_BYTES = 256;
  private static final int KEY_BYTES = 36;
  private static final int KEYS = 32;
  private static final int SLUG_CHARS = 40;

  private final ChromaDatabase database;
  private final String store;
  private final boolean isKept;
  private final Map<String, ChromaCollection> byEmbedder = new ConcurrentHashMap<>();
  private final AtomicBoolean warned = new AtomicBoolean();

  ChromaCatalog(ChromaDatabase database, String store, boolean isKept) {
    this.isKept = isKept;
    this.database = database;
    this.store = store;
  }

  /** Returns a name that Chroma accepts, that reads well, and that no other embedder shares. */
  static String collectionName(String store, String embedder) {
    String slug = embedder.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
    String hash = UUID.nameUUIDFromBytes(embedder.getBytes(UTF_8)).toString().substring(0, 8);
    return store + "-" + Clip.head(slug, SLUG_CHARS) + "-" + hash;
  }

  @Override
  public boolean isKept() {
    return isKept;
  }

  @Override
  public void add(String embedder, String journal, List<Item> items) {
    if (items.isEmpty() || !isKept) {
      return;
    }
    // The cached collection is removed, and put back only on success, so that one that was dropped
    // on the server is looked up again.
    Optional.ofNullable(byEmbedder.remove(embedder))
        .or(() -> find(embedder))
        .ifPresent(
            collection -> {
              collection.add(items.stream().map(item -> row(journal, item)).toList());
              byEmbedder.put(embedder, collection);
            });
  }

  /**
   * Finds or creates an embedder's collection. If creation is off it only warns, since indexing
   * does not need the catalog.
   */
  private Optional<ChromaCollection> find(String embedder) {
    String name = collectionName(store, embedder);
    Map<String, Object> metadata =
        Map.of(CATALOG_OF, store, "engram4j_embedder", trim(embedder, COLLECTION_VALUE_BYTES));
    Optional<ChromaCollection> found = database.collection(name, metadata, INDEX);
    if (found.isEmpty() && !warned.getAndSet(true)) {
      log.warn(
          "Chroma has no collection {} and schema creation is off, so no catalog is kept.", name);
    }
    return found;
  }

  @Override
  public void delete(String journal, Collection<Long> serials) {
    if (!serials.isEmpty()) {
      List<String> ids = serials.stream().map(serial -> id(journal, serial)).toList();
      collections().forEach(collection -> collection.delete(ids));
    }
  }

  @Override
  public void deleteBelow(String journal, long serial) {
    Map<String, ?> older =
        Map.of("$and", List.of(Map.of(JOURNAL, journal), Map.of(SERIAL, Map.of("$lt", serial))));
    collections().forEach(collection -> collection.delete(collection.find(older)));
  }

  /** Asks each time, because another instance may have begun with a new embedder. */
  private List<ChromaCollection> collections() {
    return database.collections(metadata -> metadata.path(CATALOG_OF).asText().equals(store));
  }

  private static ChromaRecord row(String journal, Item item) {
    Map<String, Object> metadata = new HashMap<>(Map.of(JOURNAL, journal, SERIAL, item.serial()));
    new TreeMap<>(item.metadata())
        .forEach(
            (key, value) -> {
              if (metadata.size() < KEYS && isAcceptedKey(key)) {
                metadata.putIfAbsent(key, trim(value, VALUE_BYTES));
              }
            });
    return new ChromaRecord(
        id(journal, item.serial()), item.vector(), metadata, trim(item.text(), DOCUMENT_BYTES));
  }

  private static boolean isAcceptedKey(String key) {
    return key.matches("(?!chroma:)[^#$].*") && trim(key, KEY_BYTES).equals(key);
  }

  private static String id(String journal, long serial) {
    return journal + "/" + serial;
  }

  /** Cuts between characters, and replaces a lone surrogate, which Chroma would refuse. */
  private static String trim(String text, int maxBytes) {
    byte[] bytes = text.getBytes(UTF_8);
    int end = Math.min(bytes.length, maxBytes);
    while (end < bytes.length && (bytes[end] & 0xC0) == 0x80) {
      end--;
    }
    return new String(bytes, 0, end, UTF_8);
  }
}
