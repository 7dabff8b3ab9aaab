package dev.engram4j.internal.store;

import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.LongStream;

/** A store on the heap, for tests and for memory that need not outlive the process. */
final class InMemoryStore implements Store {
  private static final byte[] MISSING = {};
  private final Map<String, NavigableMap<Long, byte[]>> commits = new ConcurrentHashMap<>();
  private final Map<String, Map<String, byte[]>> blobs = new ConcurrentHashMap<>();

  @Override
  public boolean append(String journal, long sequence, byte[] payload) {
    byte[] taken = slots(journal).putIfAbsent(sequence, payload.clone());
    return taken == null || Arrays.equals(taken, payload);
  }

  @Override
  public boolean append(String journal, Position after, byte[] payload) {
    return after.matches(slots(journal).getOrDefault(after.sequence(), MISSING))
        && append(journal, after.sequence() + 1, payload);
  }

  @Override
  public List<byte[]> read(String journal, long from, int limit) {
    NavigableMap<Long, byte[]> slots = commits.get(journal);
    long last = slots == null || slots.isEmpty() ? 0 : slots.lastKey();
    return LongStream.rangeClosed(from, last)
        .limit(limit)
        .mapToObj(slot -> slots(journal).getOrDefault(slot, MISSING).clone())
        .toList();
  }

  @Override
  public void overwrite(String journal, Map<Long, byte[]> payloads) {
    payloads.forEach((sequence, payload) -> slots(journal).replace(sequence, payload.clone()));
  }

  @Override
  public void putBlobs(String journal, Map<String, byte[]> values) {
    values.forEach((key, value) -> blobsOf(journal).putIfAbsent(key, value.clone()));
  }

  @Override
  public Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    Map<String, byte[]> stored = blobs.getOrDefault(journal, Map.of());
    Map<String, byte[]> found = new HashMap<>();
    for (String key : keys) {
      byte[] value = stored.get(key);
      if (value != null) {
        found.put(key, value.clone());
      }
    }
    return found;
  }

  @Override
  public List<String> blobKeys(String journal) {
    return List.copyOf(blobs.getOrDefault(journal, Map.of()).keySet());
  }

  @Override
  public void deleteBlobs(String journal, Collection<String> keys) {
    keys.forEach(blobsOf(journal)::remove);
  }

  @Override
  public List<String> journals(String prefix, String after, int limit) {
    return commits.entrySet().stream()
        .filter(journal -> journal.getKey().startsWith(prefix) && !journal.getValue().isEmpty())
        .map(Map.Entry::getKey)
        .filter(name -> name.compareTo(after) > 0)
        .sorted()
        .limit(limit)
        .toList();
  }

  @Override
  public void scrub() {}

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public String location() {
    return "the heap";
  }

  @Override
  public void close() {}

  private NavigableMap<Long, byte[]> slots(String journal) {
    return commits.computeIfAbsent(journal, absent -> new ConcurrentSkipListMap<>());
  }

  private Map<String, byte[]> blobsOf(String journal) {
    return blobs.computeIfAbsent(journal, absent -> new ConcurrentHashMap<>());
  }
}
