package dev.engram4j.internal.store.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EngramException;
import dev.engram4j.MemoryScope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads and writes the kinds of JSON field that the stored format uses throughout. */
public final class Json {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private Json() {}

  public static ObjectNode object() {
    return MAPPER.createObjectNode();
  }

  static ArrayNode array() {
    return MAPPER.createArrayNode();
  }

  public static byte[] write(JsonNode node) {
    try {
      return MAPPER.writeValueAsBytes(node);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static JsonNode read(byte[] bytes) {
    try {
      return MAPPER.readTree(bytes);
    } catch (IOException e) {
      // The parser's message quotes its input, which is users' text.
      throw new DamageException("is not valid JSON");
    }
  }

  static EngramException tooNew(String what) {
    return EngramException.permanent(
        "The store holds "
            + what
            + ", which this release of Engram4j does not know. Upgrade Engram4j to open it.",
        null);
  }

  public static void putIfPresent(ObjectNode node, String field, @Nullable String value) {
    if (value != null) {
      node.put(field, value);
    }
  }

  /** Adds a scope's agent, conversation and topic to a node, and returns the node. */
  public static ObjectNode putPlace(MemoryScope scope, ObjectNode node) {
    scope.agent().ifPresent(agent -> node.put("agent", agent));
    scope.conversation().ifPresent(conversation -> node.put("conversation", conversation));
    scope.topic().ifPresent(topic -> node.put("topic", topic));
    return node;
  }

  static void putTime(ObjectNode node, String field, Instant time) {
    node.putArray(field).add(time.getEpochSecond()).add(time.getNano());
  }

  /** Adds a message's notes to an object, in the form that journals and exports share. */
  public static void putNotes(Notes notes, ObjectNode node) {
    ArrayNode list = node.put("complete", notes.isComplete()).putArray("notes");
    for (Note note : notes.notes()) {
      ObjectNode item = list.addObject().put("id", note.id()).put("quote", note.quote());
      note.cues().forEach(item.putArray("cues")::add);
      note.conflicts().forEach(item.putArray("conflicts")::add);
      note.isPrivate().ifPresent(flag -> item.put("private", flag));
      item.put("instruction", note.instructs());
    }
  }

  static void putNumbers(ObjectNode node, String field, Collection<Long> numbers) {
    ArrayNode array = node.putArray(field);
    numbers.stream().sorted().forEach(array::add);
  }

  public static JsonNode required(JsonNode node, String field) {
    JsonNode value = node.get(field);
    if (value == null) {
      throw new DamageException("lacks its " + field);
    }
    return value;
  }

  static String text(JsonNode node, String field) {
    return required(node, field).asText();
  }

  public static @Nullable String optionalText(JsonNode node, String field) {
    return node.path(field).textValue();
  }

  static long number(JsonNode node, String field) {
    return required(node, field).asLong();
  }

  static Instant time(JsonNode node, String field) {
    JsonNode time = required(node, field);
    return Instant.ofEpochSecond(time.path(0).asLong(), time.path(1).asLong());
  }

  public static <T> List<T> list(JsonNode array, Function<JsonNode, T> element) {
    List<T> list = new ArrayList<>(array.size());
    array.forEach(node -> list.add(element.apply(node)));
    return List.copyOf(list);
  }

  public static <E extends Enum<E>> E constant(JsonNode node, String field, Class<E> type) {
    String name = text(node, field);
    try {
      return Enum.valueOf(type, name);
    } catch (IllegalArgumentException e) {
      throw tooNew("the " + field + " " + name);
    }
  }
}
