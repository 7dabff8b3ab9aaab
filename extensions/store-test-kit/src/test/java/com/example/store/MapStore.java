package com.example.store;

import dev.engram4j.spi.store.Position;
import dev.engram4j.spi.store.Store;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** The manual's example: a whole store on sorted maps, with one lock for atomicity. */
public class MapStore implements Store {
  private static final byte[] HOLE = {};

  private final NavigableMap<String, NavigableMap<Long, byte[]>> commits = new TreeMap<>();
  private final Map<String, Map<String, byte[]>> blobs = new HashMap<>();

  @Override
  public synchronized boolean append(String journal, long sequence, byte[] payload) {
    byte[] taken = slots(journal).putIfAbsent(sequence, payload);
    return taken == null || Arrays.equals(taken, payload);
  }

  @Override
  public synchronized boolean append(String journal, Position after, byte[] payload) {
    byte[] previous = slots(journal).getOrDefault(after.sequence(), HOLE);
    return after.matches(previous) && append(journal, after.sequence() + 1, payload);
  }

  @Override
  public synchronized List<byte[]> read(String journal, long from, int limit) {
    NavigableMap<Long, byte[]> slots = slots(journal);
    long last = slots.isEmpty() ? 0 : slots.lastKey();
    return LongStream.rangeClosed(from, last)
        .limit(limit)
        .mapToObj(slot -> slots.getOrDefault(slot, HOLE))
        .toList();
  }

  @Override
  public synchronized void overwrite(String journal, Map<Long, byte[]> payloads) {
    payloads.forEach(slots(journal)::replace);
  }

  @Override
  public synchronized void putBlobs(String journal, Map<String, byte[]> values) {
    values.forEach(blobsOf(journal)::putIfAbsent);
  }

  @Override
  public synchronized Map<String, byte[]> getBlobs(String journal, Collection<String> keys) {
    Map<String, byte[]> found = new HashMap<>(blobsOf(journal));
    found.keySet().retainAll(keys);
    return found;
  }

  @Override
  public synchronized List<String> blobKeys(String journal) {
    return List.copyOf(blobsOf(journal).keySet());
  }

  @Override
  public synchronized void deleteBlobs(String journal, Collection<String> keys) {
    keys.forEach(blobsOf(journal)::remove);
  }

  @Override
  public synchronized List<String> journals(String prefix, String after, int limit) {
    return commits.tailMap(after, false).keySet().stream()
        .filter(name -> name.startsWith(prefix) && !slots(name).isEmpty())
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
    return "a map";
  }

  @Override
  public void close() {}

  protected NavigableMap<Long, byte[]> slots(String journal) {
    return commits.computeIfAbsent(journal, absent -> new TreeMap<>());
  }

  protected Map<String, byte[]> blobsOf(String journal) {
    return blobs.computeIfAbsent(journal, absent -> new HashMap<>());
  }
}
