package dev.engram4j.internal.store;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.internal.store.ChromaCollection.ChromaRecord;
import dev.engram4j.internal.support.Batches;
import java.io.ByteArrayOutputStream;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Write-once byte values of any size in a Chroma collection.
 *
 * <p>A value is a <i>head</i> record, whose metadata holds up to 72 KiB in chunks; a document would
 * be indexed for text search at several times the cost. The rest of a longer value is in
 * <i>part</i> records, which are added first and named {@code head#write.number} after a random
 * token of that write. Adding the head publishes the value, and of racing writers Chroma keeps the
 * first head, so nobody can see a mixture or half of a value. The <i>family</i> of a head is its id
 * up to the last slash. Each part is labelled with that family, so that the parts of an interrupted
 * write can be found again.
 */
final class ChromaValues {
  // As Base64 a chunk is 4,096 bytes, and a record has under 32 keys: Chroma Cloud's quotas.
  private static final int CHUNK_BYTES = 3_072;
  private static final int CHUNKS = 24;
  private static final int RECORD_BYTES = CHUNKS * CHUNK_BYTES;
  private static final int PARTS_PER_REQUEST = 32;

  private static final SecureRandom TOKENS = new SecureRandom();

  private static final String GROUP = "group";
  private static final String WRITE = "write";
  private static final String PARTS = "parts";
  private static final String RETIRED = "retired";

  /** The record that a value's id names. */
  record Head(String id, JsonNode metadata) {
    boolean isRetired() {
      return metadata.has(RETIRED);
    }

    boolean isSplit() {
      return metadata.has(PARTS);
    }

    /** Returns how the value starts, which takes no further request. */
    byte[] firstChunk() {
      return chunk(metadata, 0);
    }

    List<String> partIds() {
      return ChromaValues.partIds(id, metadata.path(WRITE).asText(), metadata.path(PARTS).asInt());
    }
  }

  private final ChromaCollection records;

  ChromaValues(ChromaCollection records) {
    this.records = records;
  }

  static boolean needsParts(byte[] value) {
    return value.length > RECORD_BYTES;
  }

  /** Returns the id of the head that a part belongs to. */
  static String headOf(String partId) {
    return partId.substring(0, partId.indexOf('#'));
  }

  /** Writes the values whose ids are free. A head with a group can be listed by it. */
  void create(Map<String, byte[]> values, Function<String, Optional<String>> groupOfHead) {
    String write = HexFormat.of().toHexDigits(TOKENS.nextLong());
    List<ChromaRecord> heads = new ArrayList<>();
    List<String> partIds = new ArrayList<>();
    values.forEach(
        (id, value) -> {
          Map<String, Object> head = chunks(value, 0);
          groupOfHead.apply(id).ifPresent(group -> head.put(GROUP, group));
          if (needsParts(value)) {
            List<String> ids = partIds(id, write, (value.length - 1) / RECORD_BYTES);
            addParts(ids, value);
            partIds.addAll(ids);
            head.put(WRITE, write);
            head.put(PARTS, ids.size());
          }
          heads.add(row(id, head));
        });
    records.add(heads);
    deleteDisowned(partIds);
  }

  Map<String, Head> heads(Collection<String> ids) {
    Map<String, Head> heads = new HashMap<>();
    records.get(ids).forEach((id, metadata) -> heads.put(id, new Head(id, metadata)));
    return heads;
  }

  /** Returns a head's value, or nothing if it is retired or some of its parts are gone. */
  Optional<byte[]> load(Head head) {
    return Optional.ofNullable(load(List.of(head)).get(head.id()));
  }

  /** Like {@link #load(Head)} by id, with the parts of several heads in one request. */
  Map<String, byte[]> load(Collection<Head> heads) {
    Map<String, ByteArrayOutputStream> values = new HashMap<>();
    heads.forEach(
        head ->
            unpack(
                head.metadata(),
                values.computeIfAbsent(head.id(), id -> new ByteArrayOutputStream())));
    List<String> partIds = heads.stream().flatMap(head -> head.partIds().stream()).toList();
    for (List<String> batch : Batches.of(partIds, PARTS_PER_REQUEST)) {
      Map<String, JsonNode> parts = records.get(batch);
      for (String id : batch) {
        JsonNode part = parts.get(id);
        ByteArrayOutputStream value = values.get(headOf(id));
        if (part == null) {
          values.remove(headOf(id));
        } else if (value != null) {
          unpack(part, value);
        }
      }
    }
    return values.entrySet().stream()
        .filter(value -> value.getValue().size() > 0)
        .collect(toMap(Map.Entry::getKey, value -> value.getValue().toByteArray()));
  }

  /**
   * Erases the content of heads but keeps the records, so that their ids cannot be written again.
   */
  void retire(Collection<String> ids) {
    Map<String, @Nullable Object> change = new HashMap<>();
    IntStream.range(0, CHUNKS).forEach(chunk -> change.put(chunkKey(chunk), null));
    change.put(WRITE, null);
    change.put(PARTS, null);
    change.put(RETIRED, true);
    records.update(ids, change);
  }

  void delete(Collection<String> ids) {
    records.delete(ids);
  }

  /** Returns the ids of the heads in a group. */
  Set<String> inGroup(String group) {
    return records.find(Map.of(GROUP, group));
  }

  /** Returns the ids of all parts in a family. */
  Set<String> partsUnder(String family) {
    return inGroup(family + "#");
  }

  /**
   * Deletes those of the parts whose head exists and does not name them. Parts with no head stay,
   * because their writer may be about to add it.
   */
  void deleteDisowned(Collection<String> partIds) {
    Map<String, Head> heads = heads(partIds.stream().map(ChromaValues::headOf).toList());
    Set<String> owned = new HashSet<>();
    heads.values().forEach(head -> owned.addAll(head.partIds()));
    records.delete(
        partIds.stream()
            .filter(id -> heads.containsKey(headOf(id)) && !owned.contains(id))
            .toList());
  }

  private void addParts(List<String> ids, byte[] value) {
    List<ChromaRecord> parts = new ArrayList<>();
    for (String id : ids) {
      Map<String, Object> part = chunks(value, (parts.size() + 1) * RECORD_BYTES);
      part.put(GROUP, id.substring(0, id.lastIndexOf('/') + 1) + "#");
      parts.add(row(id, part));
    }
    records.add(parts);
  }

  private static List<String> partIds(String head, String write, int parts) {
    return IntStream.rangeClosed(1, parts).mapToObj(n -> head + "#" + write + "." + n).toList();
  }

  private static Map<String, Object> chunks(byte[] value, int start) {
    Map<String, Object> chunks = new HashMap<>();
    for (int from = start; from < value.length && chunks.size() < CHUNKS; from += CHUNK_BYTES) {
      byte[] chunk = Arrays.copyOfRange(value, from, Math.min(value.length, from + CHUNK_BYTES));
      chunks.put(chunkKey(chunks.size()), chunk);
    }
    return chunks;
  }

  private static void unpack(JsonNode metadata, ByteArrayOutputStream value) {
    for (int chunk = 0; metadata.has(chunkKey(chunk)); chunk++) {
      value.writeBytes(chunk(metadata, chunk));
    }
  }

  /** Returns no bytes for a damaged chunk, which the value's checksum then shows. */
  private static byte[] chunk(JsonNode metadata, int chunk) {
    try {
      return Base64.getDecoder().decode(metadata.path(chunkKey(chunk)).asText());
    } catch (IllegalArgumentException notBase64) {
      return new byte[0];
    }
  }

  private static String chunkKey(int chunk) {
    return "d" + chunk;
  }

  private static ChromaRecord row(String id, Map<String, Object> metadata) {
    // Chroma insists on a vector, and equal ones would make its index degenerate.
    return new ChromaRecord(id, new float[] {(id.hashCode() * 0x9E3779B9) >>> 8}, metadata, null);
  }
}
