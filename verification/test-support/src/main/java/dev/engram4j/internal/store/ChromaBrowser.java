package dev.engram4j.internal.store;

import static dev.engram4j.internal.store.ChromaProxy.JSON;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Looks at a store's collections through Chroma's own API, as any other client would. */
public final class ChromaBrowser {
  private final String collections;
  private final String store;

  public ChromaBrowser(String location) {
    ChromaLocation parsed = ChromaLocation.parse(location.substring("chroma:".length()));
    collections =
        "%s/api/v2/tenants/%s/databases/%s/collections/"
            .formatted(parsed.url(), parsed.tenant(), parsed.database());
    store = parsed.collection();
  }

  /** Returns the ids of all records in the journal's collection. */
  public List<String> journalIds() {
    return texts(post(store + "-journal", "get", Map.of("include", List.of())).path("ids"));
  }

  public boolean hasCatalog(String embedder) {
    return send(ChromaCatalog.collectionName(store, embedder), "").status() == 200;
  }

  /** Returns all documents in an embedder's catalog. */
  public List<String> documents(String embedder) {
    return texts(catalog(embedder).path("documents"));
  }

  /** Returns the reply to a {@code get} of an embedder's whole catalog. */
  public JsonNode catalog(String embedder) {
    return post(ChromaCatalog.collectionName(store, embedder), "get", Map.of());
  }

  /** Returns the document that Chroma's {@code query} finds nearest to a vector. */
  public String nearest(String embedder, float[] vector) {
    Map<String, ?> query = Map.of("query_embeddings", List.of(vector), "n_results", 1);
    JsonNode reply = post(ChromaCatalog.collectionName(store, embedder), "query", query);
    return reply.at("/documents/0/0").asText();
  }

  private JsonNode post(String collection, String operation, Map<String, ?> request) {
    try {
      String id = send(collection, "").json().path("id").asText();
      ChromaProxy.Answer answer = send(id + "/" + operation, JSON.writeValueAsString(request));
      assertThat(answer.status()).as("%s of %s: %s", operation, collection, answer).isEqualTo(200);
      return answer.json();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private ChromaProxy.Answer send(String path, String body) {
    try {
      return ChromaProxy.send(collections + path, body);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static List<String> texts(JsonNode array) {
    List<String> texts = new ArrayList<>();
    array.forEach(text -> texts.add(text.asText()));
    return texts;
  }
}
