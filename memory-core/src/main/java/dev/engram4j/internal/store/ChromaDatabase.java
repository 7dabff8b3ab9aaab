package dev.engram4j.internal.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.EngramException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Finds and creates the collections of one Chroma database. */
final class ChromaDatabase {
  // Chroma Cloud's quota for a request and for its results.
  private static final int RECORDS_PER_REQUEST = 300;
  private static final int NOT_FOUND = 404;
  private static final int CONFLICT = 409;
  private static final int GONE = 410;

  private final ChromaHttp http;
  private final ChromaLocation location;
  private final boolean mayCreate;
  private final String tenantPath;
  private final String databasePath;
  private final int batchSize;

  /** Checks that the server speaks API v2, and learns its limit on batches. */
  ChromaDatabase(ChromaHttp http, ChromaLocation location, boolean mayCreate) {
    this.http = http;
    this.location = location;
    this.mayCreate = mayCreate;
    this.tenantPath = "/tenants/" + location.tenant();
    this.databasePath = tenantPath + "/databases/" + location.database();

    ChromaHttp.Response checks = http.get("/pre-flight-checks");
    if (checks.status() == NOT_FOUND || checks.status() == GONE) {
      throw EngramException.permanent(
          http.about("does not offer Chroma's API v2. Use Chroma 1.0 or later."), null);
    }
    int limit = checks.json().path("max_batch_size").asInt();
    this.batchSize = limit > 0 ? Math.min(limit, RECORDS_PER_REQUEST) : RECORDS_PER_REQUEST;
  }

  /** Returns a collection. A missing one is created with these settings, if that is allowed. */
  Optional<ChromaCollection> collection(
      String name, Map<String, Object> metadata, Map<String, Object> hnsw) {
    String path = databasePath + "/collections";
    ChromaHttp.Response found = http.get(path + "/" + name);
    if (found.status() != NOT_FOUND) {
      return Optional.of(collection(found.json()));
    }
    if (!mayCreate) {
      return Optional.empty();
    }
    if (http.get(databasePath).status() == NOT_FOUND) {
      if (http.get(tenantPath).status() == NOT_FOUND) {
        create("/tenants", Map.of("name", location.tenant()));
      }
      create(tenantPath + "/databases", Map.of("name", location.database()));
    }
    create(path, Map.of("name", name, "metadata", metadata, "configuration", Map.of("hnsw", hnsw)));
    return Optional.of(collection(http.get(path + "/" + name).json()));
  }

  /** Returns the collections whose metadata passes a test. */
  List<ChromaCollection> collections(Predicate<JsonNode> metadata) {
    List<ChromaCollection> collections = new ArrayList<>();
    for (int offset = 0; ; ) {
      JsonNode page = http.get(databasePath + "/collections?limit=100&offset=" + offset).json();
      if (!page.isArray()) {
        throw http.malformedReply();
      }
      if (page.isEmpty()) {
        return collections;
      }
      for (JsonNode description : page) {
        if (metadata.test(description.path("metadata"))) {
          collections.add(collection(description));
        }
      }
      offset += page.size();
    }
  }

  private ChromaCollection collection(JsonNode description) {
    String id = description.path("id").asText();
    if (!id.matches("[\\w-]+")) {
      throw http.malformedReply();
    }
    return new ChromaCollection(http, databasePath + "/collections/" + id, batchSize);
  }

  private void create(String path, Map<String, Object> body) {
    ChromaHttp.Response reply = http.write(path, body);
    // A conflict means that another instance was quicker.
    if (reply.status() != CONFLICT) {
      reply.json();
    }
  }
}
