package dev.engram4j.notes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.testing.CachedMiniLm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/** A scripted model. It gives each of its notes and facts whenever the quote is in the batch. */
final class Scribe implements LanguageModel {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The input of each call for notes. */
  final List<JsonNode> inputs = new CopyOnWriteArrayList<>();

  volatile Predicate<String> failsOn = input -> false;
  volatile String summary = "They talked.";

  private final ArrayNode notes = JSON.createArrayNode();
  private final ArrayNode facts = JSON.createArrayNode();
  private final ArrayNode requests = JSON.createArrayNode();

  /** Returns settings under which nothing is read before a flush. */
  EngramBuilder settings() {
    return withoutModel().model(this);
  }

  static EngramBuilder withoutModel() {
    return Engram.builder().inMemory().embedder(CachedMiniLm.INSTANCE).executor(work -> {});
  }

  ObjectNode note(String quote, String... cues) {
    ObjectNode note = notes.addObject().put("quote", quote).put("private", false);
    List.of(cues).forEach(note.putArray("cues")::add);
    return note;
  }

  ObjectNode fact(String quote, String key, String value) {
    return facts
        .addObject()
        .put("quote", quote)
        .put("action", "put")
        .put("key", key)
        .put("value", value);
  }

  /** Lists the quotes under "forget" whenever a batch holds the request. */
  void forget(String request, String... quotes) {
    List.of(quotes).forEach(requests.addObject().put("quote", request).putArray("of")::add);
  }

  /** Returns the texts of the messages of one call. */
  List<String> messagesOf(int call) {
    return inputs.get(call).path("messages").findValuesAsText("text");
  }

  @Override
  public Reply complete(String instructions, String input) {
    ObjectNode reply = JSON.createObjectNode();
    if (!instructions.contains("cues")) {
      return Reply.of(reply.put("summary", summary).toString(), 0, 0);
    }
    try {
      JsonNode batch = JSON.readTree(input);
      inputs.add(batch);
      if (failsOn.test(batch.path("messages").toString())) {
        throw new IllegalStateException("The model is down.");
      }
      reply.putArray("facts").addAll(quotedIn(batch, facts));
      reply.putArray("notes").addAll(quotedIn(batch, notes));
      ArrayNode forget = reply.putArray("forget");
      quotedIn(batch, requests).forEach(request -> request.path("of").forEach(forget::add));
      return Reply.of(reply.toString(), 900, 100);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static List<JsonNode> quotedIn(JsonNode batch, ArrayNode items) {
    String said = String.join("\n", batch.path("messages").findValuesAsText("text"));
    List<JsonNode> quoted = new ArrayList<>();
    items.forEach(quoted::add);
    quoted.removeIf(item -> !said.contains(item.path("quote").asText()));
    return quoted;
  }
}
