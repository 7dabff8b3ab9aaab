package dev.engram4j.internal.admin;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.engram4j.internal.support.Limits;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * The checked fields of one JSON object. A missing flag, count, list or map is false, zero or
 * empty; anything else that is missing or malformed raises an error that names its field.
 */
record ExportFields(JsonNode node) {

  boolean has(String field) {
    return node.hasNonNull(field);
  }

  String text(String field, int limit) {
    return Limits.text(label(field), get(field, JsonNode::isTextual, "text").asText(), limit);
  }

  String id(String field) {
    return Limits.id(label(field), text(field, Limits.ID_CHARS));
  }

  @Nullable String optionalId(String field) {
    return has(field) ? id(field) : null;
  }

  boolean flag(String field) {
    return has(field) && get(field, JsonNode::isBoolean, "true or false").asBoolean();
  }

  int count(String field) {
    return has(field) ? get(field, v -> v.isInt() && v.asInt() >= 0, "a whole number").asInt() : 0;
  }

  double fraction(String field) {
    return Limits.fraction(label(field), get(field, JsonNode::isNumber, "a number").asDouble());
  }

  Instant time(String field) {
    try {
      return Limits.time(label(field), Instant.parse(id(field)));
    } catch (DateTimeException e) {
      throw mustBe(field, "a time such as 2026-01-31T09:30:00Z");
    }
  }

  ZoneId zone(String field) {
    try {
      return ZoneId.of(id(field));
    } catch (DateTimeException e) {
      throw mustBe(field, "a zone such as Europe/Paris or +09:00");
    }
  }

  <E extends Enum<E>> E constant(String field, Class<E> type) {
    String name = id(field);
    for (E constant : type.getEnumConstants()) {
      if (constant.name().equalsIgnoreCase(name)) {
        return constant;
      }
    }
    Stream<String> names = Stream.of(type.getEnumConstants()).map(ExportWriter::name);
    throw mustBe(field, "one of " + names.collect(joining(", ")));
  }

  ExportFields object(String field) {
    return new ExportFields(get(field, JsonNode::isObject, "an object"));
  }

  List<ExportFields> objects(String field) {
    return list(field, JsonNode::isObject, "a list of objects").map(ExportFields::new).toList();
  }

  List<String> texts(String field) {
    return list(field, JsonNode::isTextual, "a list of texts").map(JsonNode::asText).toList();
  }

  Map<String, String> map(String field) {
    Map<String, String> map = new HashMap<>();
    if (has(field)) {
      JsonNode object =
          get(
              field,
              v -> v.isObject() && elements(v).allMatch(JsonNode::isTextual),
              "texts by key");
      object.fieldNames().forEachRemaining(key -> map.put(key, object.path(key).asText()));
    }
    return map;
  }

  private Stream<JsonNode> list(String field, Predicate<JsonNode> element, String expected) {
    Predicate<JsonNode> fits = value -> value.isArray() && elements(value).allMatch(element);
    return has(field) ? elements(get(field, fits, expected)) : Stream.empty();
  }

  private JsonNode get(String field, Predicate<JsonNode> fits, String expected) {
    if (!has(field)) {
      throw new IllegalArgumentException("The " + label(field) + " is missing.");
    }
    if (!fits.test(node.path(field))) {
      throw mustBe(field, expected);
    }
    return node.path(field);
  }

  private static Stream<JsonNode> elements(JsonNode container) {
    return StreamSupport.stream(container.spliterator(), false);
  }

  private static IllegalArgumentException mustBe(String field, String expected) {
    return new IllegalArgumentException("The " + label(field) + " must be " + expected + ".");
  }

  private static String label(String field) {
    return "field \"" + field + "\"";
  }
}
