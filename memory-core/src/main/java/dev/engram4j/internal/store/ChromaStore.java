package dev.engram4j.internal.store;

import static java.util.Objects.requireNonNull;

import dev.engram4j.EngramException;
import dev.engram4j.internal.store.ChromaValues.Head;
import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import dev.engram4j.spi.store.StoreOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The store in one Chroma collection that all owners share. A turn touches records only by their
 * computed ids; filters, which cost a scan of the collection, serve erasure and maintenance.
 *
 * <p>Blobs are {@linkplain ChromaValues write-once values} named {@code b/journal/key}, and commits
 * such values named {@code c/journal/slot.version}.
 *
 * <p>The only compare-and-set that Chroma offers is {@code add}, so a payload is never updated in
 * place. Overwriting adds the slot's next version and then retires the current one, and a slot's
 * payload is its first version that is not retired. A record thus only ever goes from absent to
 * written to retired. That makes every request harmless when it is repeated or arrives late, and
 * makes it safe to delete any part that its head disowns.
 */
final class ChromaStore implements Store, StoreExtras {
  // Nobody searches these vectors, so the index is as cheap as it can be.
  private static final Map<String, Object> INDEX =
      Map.of("sync_threshold", 100, "ef_construction", 8, "max_neighbors", 4);

  private static final byte[] MISSING = {};

  // Journals are listed by the group of their first slot. Slots 2, 4, 8 and so on have a group too,
  // so that a journal is still found if it loses the first.
  private static final String FIRST_SLOTS = "journals";
  private static final String LATER_SLOTS = "journals-later";

  // Ids are probed in batches, and a run of free slots is taken for the end. An instance that is up
  // to date mostly finds nothing new, so it looks less far.
  private static final int NEWS_PROBE = 8;
  private static final int FREE_SLOTS_AFTER_NEWS = 4;
  private static final int PROBE = 300;
  private static final int FREE_SLOTS_AT_END = 100;

  private final ChromaHttp http;
  private final ChromaValues values;
  private final Catalog catalog;

  ChromaStore(ChromaLocation location, StoreOptions options) {
    http = new ChromaHttp(location, options);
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
    values = new ChromaValues(records.get());
    catalog = new ChromaCatalog(database, name, location.keepsCatalog());
  }

  @Override
  public boolean append(String journal, long slot, byte[] payload) {
    create(Map.of(id(journal, slot), payload));
    return Arrays.equals(
        payload, payload(journal, slot, current(journal, List.of(slot)).get(slot)));
  }

  /**
   * Chroma cannot make an add conditional, so the read-back checks the slot before, and a commit
   * that landed on another history is taken back unless somebody has built on it.
   */
  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    long slot = after.sequence() + 1;
    create(Map.of(id(journal, slot), payload));
    Map<Long, Head> heads = current(journal, List.of(slot - 1, slot, slot + 1));
    boolean won = Arrays.equals(payload, payload(journal, slot, heads.get(slot)));
    if (!won || isAt(after, heads) || heads.containsKey(slot + 1)) {
      return won;
    }
    Head stray = requireNonNull(heads.get(slot));
    values.delete(List.of(stray.id()));
    values.delete(stray.partIds());
    return false;
  }

  @Override
  public void appendAll(String journal, long from, List<byte[]> payloads) {
    // In order, so that a failure leaves no hole.
    Map<String, byte[]> slots = new LinkedHashMap<>();
    payloads.forEach(payload -> slots.put(id(journal, from + slots.size()), payload));
    create(slots);
  }

  @Override
  public List<byte[]> read(String journal, long from, int limit) {
    List<byte[]> payloads = new ArrayList<>();
    int probed = Math.min(PROBE, limit);
    while (payloads.size() < limit) {
      long start = from + payloads.size();
      List<byte[]> found = payloads(journal, start, current(journal, start, probed));
      payloads.addAll(found);
      if (probed - found.size() >= FREE_SLOTS_AT_END) {
        break;
      }
      probed = Math.min(PROBE, Math.max(limit - payloads.size(), FREE_SLOTS_AT_END));
    }
    return payloads.subList(0, Math.min(limit, payloads.size()));
  }

  @Override
  public Optional<List<byte[]>> read(String journal, Position after, int limit) {
    long from = after.sequence() + 1;
    Map<Long, Head> heads = current(journal, after.sequence(), NEWS_PROBE + 1);
    if (!isAt(after, heads)) {
      return Optional.empty();
    }
    List<byte[]> payloads = payloads(journal, from, heads);
    int found = payloads.size();
    if (found < limit && NEWS_PROBE - found < FREE_SLOTS_AFTER_NEWS) {
      payloads.addAll(read(journal, from + found, limit - found));
    }
    return Optional.of(payloads.subList(0, Math.min(limit, payloads.size())));
  }

  private static boolean isAt(Position position, Map<Long, Head> heads) {
    Head head = heads.get(position.sequence());
    return head != null && position.matches(head.firstChunk());
  }

  /** Returns the payloads from a slot up to the last of the heads. */
  private List<byte[]> payloads(String journal, long from, Map<Long, Head> heads) {
    long last = heads.keySet().stream().max(Long::compare).orElse(0L);
    // A gap before a taken slot may have been written between two requests, so ask for it again.
    List<Long> gaps =
        LongStream.range(from, last).filter(slot -> !heads.containsKey(slot)).boxed().toList();
    heads.putAll(current(journal, gaps));
    List<byte[]> payloads = new ArrayList<>();
    for (long slot = from; slot <= last; slot++) {
      payloads.add(payload(journal, slot, heads.get(slot)));
    }
    return payloads;
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    Map<Long, byte[]> pending = new HashMap<>(payloads);
    while (!pending.isEmpty()) {
      Map<Long, Head> replaced = current(journal, pending.keySet());
      replaced.entrySet().removeIf(slot -> holds(slot.getValue(), pending.get(slot.getKey())));
      pending.keySet().retainAll(replaced.keySet());

      Map<String, byte[]> successors = new HashMap<>();
      replaced.forEach((slot, head) -> successors.put(successor(head), pending.get(slot)));
      create(successors);
      Map<String, Head> written = values.heads(successors.keySet());
      if (written.size() != successors.size()) {
        throw Failures.damaged(location(), "it dropped a write to " + journal);
      }
      values.retire(replaced.values().stream().map(Head::id).toList());

      // Where another writer had added the successor, the next round replaces that.
      replaced.forEach(
          (slot, head) -> {
            if (holds(written.get(successor(head)), pending.get(slot))) {
              pending.remove(slot);
            }
          });
    }
    if (!payloads.isEmpty()) {
      values.deleteDisowned(values.partsUnder(commitFamily(journal)));
    }
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> blobs) {
    String family = blobFamily(journal);
    Map<String, byte[]> byId = new HashMap<>();
    blobs.forEach((key, value) -> byId.put(family + key, value));
    List<String> split =
        byId.entrySet().stream()
            .filter(blob -> ChromaValues.needsParts(blob.getValue()))
            .map(Map.Entry::getKey)
            .toList();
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
    values
        .load(values.heads(blobIds(journal, keys)).values())
        .forEach((id, value) -> found.put(key(id), value));
    return found;
  }

  /**
   * Includes the keys of large blobs that were written only in part, so that erasure finds them.
   */
  @Override
  public List<String> blobKeys(String journal) {
    return Stream.concat(
            values.inGroup(blobFamily(journal)).stream(),
            values.partsUnder(blobFamily(journal)).stream().map(ChromaValues::headOf))
        .distinct()
        .map(ChromaStore::key)
        .toList();
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    List<String> ids = blobIds(journal, keys);
    Map<String, Head> heads = values.heads(ids);
    values.delete(heads.keySet());

    Set<String> mayHaveParts = new HashSet<>(ids);
    heads.values().stream().filter(h -> !h.isSplit()).map(Head::id).forEach(mayHaveParts::remove);
    if (!mayHaveParts.isEmpty()) {
      values.delete(
          values.partsUnder(blobFamily(journal)).stream()
              .filter(part -> mayHaveParts.contains(ChromaValues.headOf(part)))
              .toList());
    }
  }

  @Override
  public List<String> journals(String prefix, String after, int limit) {
    return Stream.of(FIRST_SLOTS, LATER_SLOTS)
        .flatMap(group -> values.inGroup(group).stream())
        .map(id -> id.substring(id.indexOf('/') + 1, id.lastIndexOf('/')))
        .filter(name -> name.startsWith(prefix) && name.compareTo(after) > 0)
        .distinct()
        .sorted()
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

  private void create(Map<String, byte[]> versions) {
    values.create(versions, ChromaStore::groupOf);
  }

  private static Optional<String> groupOf(String id) {
    long slot = Long.parseLong(id, id.lastIndexOf('/') + 1, id.lastIndexOf('.'), 10);
    return id.endsWith(".0") && Long.bitCount(slot) == 1
        ? Optional.of(slot == 1 ? FIRST_SLOTS : LATER_SLOTS)
        : Optional.empty();
  }

  private boolean holds(@Nullable Head head, byte @Nullable [] payload) {
    return head != null && values.load(head).filter(v -> Arrays.equals(v, payload)).isPresent();
  }

  private byte[] payload(String journal, long slot, @Nullable Head first) {
    for (Head head = first; head != null; ) {
      Optional<byte[]> payload = values.load(head);
      if (payload.isPresent()) {
        return payload.get();
      }
      // Missing parts mean that the slot was just overwritten, if it has a newer version.
      Head newer = current(journal, List.of(slot)).get(slot);
      head = newer == null || newer.id().equals(head.id()) ? null : newer;
    }
    return MISSING;
  }

  private Map<Long, Head> current(String journal, long from, int slots) {
    return current(journal, LongStream.range(from, from + slots).boxed().toList());
  }

  /**
   * Returns the first version that is not retired, for those of the slots that are taken. If that
   * version is lost, it returns the retired one before it, which holds nothing.
   */
  private Map<Long, Head> current(String journal, Collection<Long> slots) {
    Map<Long, Head> current = new HashMap<>();
    Map<Long, String> wanted = new HashMap<>();
    slots.forEach(slot -> wanted.put(slot, id(journal, slot)));
    while (!wanted.isEmpty()) {
      Map<String, Head> heads = values.heads(wanted.values());
      for (long slot : List.copyOf(wanted.keySet())) {
        Head head = heads.get(wanted.remove(slot));
        if (head != null) {
          current.put(slot, head);
          if (head.isRetired()) {
            wanted.put(slot, successor(head));
          }
        }
      }
    }
    return current;
  }

  private static String commitFamily(String journal) {
    return "c/" + journal + "/";
  }

  private static String id(String journal, long slot) {
    return commitFamily(journal) + slot + ".0";
  }

  private static String successor(Head head) {
    int version = head.id().lastIndexOf('.') + 1;
    return head.id().substring(0, version) + (Long.parseLong(head.id().substring(version)) + 1);
  }

  private static String blobFamily(String journal) {
    return "b/" + journal + "/";
  }

  private static List<String> blobIds(String journal, Collection<String> keys) {
    return keys.stream().map(blobFamily(journal)::concat).toList();
  }

  private static String key(String id) {
    return id.substring(id.lastIndexOf('/') + 1);
  }
}
