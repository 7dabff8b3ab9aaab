package dev.engram4j.internal.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.EngramException;
import dev.engram4j.internal.support.Batches;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The records of one Chroma collection, sent and fetched in batches that the server accepts. */
final class ChromaCollection {
  private static final int BYTES_PER_REQUEST = 1 << 20;
  // A server may silently cut a reply short, but not to fewer records than this.
  private static final int SMALLEST_CUT = 10;
  private static final int LISTING_RESTARTS = 20;

  /** A record to add. Byte arrays in its metadata travel as Base64. */
  @SuppressWarnings("ArrayRecordComponent") // Sent once, never compared.
  record ChromaRecord(
      String id, float[] vector, Map<String, Object> metadata, @Nullable String document) {
    private int bytes() {
      int bytes = 12 * vector.length + (document == null ? 0 : document.length());
      for (Object value : metadata.values()) {
        bytes += value instanceof byte[] data ? data.length : value.toString().length();
      }
      return bytes;
    }
  }

  private final ChromaHttp http;
  private final String path;
  private final int batchSize;

  ChromaCollection(ChromaHttp http, String path, int batchSize) {
    this.http = http;
    this.path = path;
    this.batchSize = batchSize;
  }

  /** Adds records in order. Chroma silently skips an id that exists. */
  void add(List<ChromaRecord> rows) {
    for (List<ChromaRecord> batch :
        Batches.of(rows, batchSize, BYTES_PER_REQUEST, ChromaRecord::bytes)) {
      write(
          "/add",
          Map.of(
              "ids", batch.stream().map(ChromaRecord::id).toList(),
              "embeddings", batch.stream().map(ChromaRecord::vector).toList(),
              "metadatas", batch.stream().map(ChromaRecord::metadata).toList(),
              "documents", batch.stream().map(ChromaRecord::document).toList()));
    }
  }

  /** Merges the same change into the metadata of each record. A null value removes its key. */
  void update(Collection<String> ids, Map<String, @Nullable Object> change) {
    for (List<String> batch : Batches.of(ids, batchSize)) {
      write(
          "/update", Map.of("ids", batch, "metadatas", Collections.nCopies(batch.size(), change)));
    }
  }

  void delete(Collection<String> ids) {
    for (List<String> batch : Batches.of(new LinkedHashSet<>(ids), batchSize)) {
      write("/delete", Map.of("ids", batch));
    }
  }

  /** Returns the metadata of those of the records that exist, by id. */
  Map<String, JsonNode> get(Collection<String> ids) {
    Map<String, JsonNode> found = new HashMap<>();
    for (List<String> batch : Batches.of(new LinkedHashSet<>(ids), batchSize)) {
      List<String> missing = new ArrayList<>(batch);
      int answered;
      do {
        JsonNode reply = read(Map.of("ids", missing, "include", List.of("metadatas")));
        answered = reply.path("ids").size();
        if (reply.path("metadatas").size() != answered) {
          throw http.malformedReply();
        }
        for (int i = 0; i < answered; i++) {
          found.put(reply.path("ids").path(i).asText(), reply.path("metadatas").path(i));
        }
        // Asks again for the rest, or a truncated reply would look like the end of a journal.
      } while (missing.removeIf(found::containsKey)
          && !missing.isEmpty()
          && answered >= SMALLEST_CUT);
    }
    return found;
  }

  /** Returns the ids of the records that match a filter. This is far slower than {@link #get}. */
  Set<String> find(Map<String, ?> where) {
    for (int attempt = 0; attempt < LISTING_RESTARTS; attempt++) {
      List<String> ids = new ArrayList<>(page(where, 0));
      if (ids.size() < Math.min(batchSize, SMALLEST_CUT) || appendLaterPages(where, ids)) {
        return new LinkedHashSet<>(ids);
      }
    }
    throw EngramException.retryable(http.about("kept changing the records being listed."), null);
  }

  /** Pages overlap by one id, to notice a deletion that would shift a record out of sight. */
  private boolean appendLaterPages(Map<String, ?> where, List<String> ids) {
    while (true) {
      List<String> page = page(where, ids.size() - 1);
      if (page.isEmpty() || !page.get(0).equals(ids.get(ids.size() - 1))) {
        return false;
      }
      if (!ids.addAll(page.subList(1, page.size()))) {
        return true;
      }
    }
  }

  private List<String> page(Map<String, ?> where, int offset) {
    int limit = Math.max(2, batchSize);
    List<String> ids = new ArrayList<>();
    read(Map.of("where", where, "include", List.of(), "limit", limit, "offset", offset))
        .path("ids")
        .forEach(id -> ids.add(id.asText()));
    return ids;
  }

  private JsonNode read(Map<String, ?> request) {
    JsonNode reply = http.read(path + "/get", request).json();
    if (!reply.path("ids").isArray()) {
      throw http.malformedReply();
    }
    return reply;
  }

  private void write(String operation, Map<String, ?> request) {
    http.write(path + operation, request).json();
  }
}
