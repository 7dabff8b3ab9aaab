package dev.engram4j.spring;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;

/**
 * Writes a metadata value as JSON that keeps its Java type, so that it comes back equal. Strings,
 * booleans, ints, lists and null are themselves; anything else is {@code {"tag": value}}. An object
 * of an unlisted class comes back as the maps and lists of its JSON form, or else as its text:
 * building arbitrary classes from stored names is not safe.
 */
final class TypedJson {
  private static final int MAX_DEPTH = 50;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final ObjectMapper BEANS = new ObjectMapper();

  /** A type that its own {@code toString} describes in full. */
  private record Scalar(String tag, Class<?> type, Function<String, Object> parser) {}

  private static final List<Scalar> SCALARS =
      List.of(
          new Scalar("long", Long.class, Long::valueOf),
          new Scalar("double", Double.class, Double::valueOf),
          new Scalar("float", Float.class, Float::valueOf),
          new Scalar("short", Short.class, Short::valueOf),
          new Scalar("byte", Byte.class, Byte::valueOf),
          new Scalar("char", Character.class, text -> text.charAt(0)),
          new Scalar("integer", BigInteger.class, BigInteger::new),
          new Scalar("decimal", BigDecimal.class, BigDecimal::new),
          new Scalar("uuid", UUID.class, UUID::fromString),
          new Scalar("uri", URI.class, URI::create),
          new Scalar("instant", Instant.class, Instant::parse),
          new Scalar("duration", Duration.class, Duration::parse),
          new Scalar("date", LocalDate.class, LocalDate::parse),
          new Scalar("local-time", LocalDateTime.class, LocalDateTime::parse),
          new Scalar("offset-time", OffsetDateTime.class, OffsetDateTime::parse),
          new Scalar("zoned-time", ZonedDateTime.class, ZonedDateTime::parse));

  private TypedJson() {}

  static JsonNode write(@Nullable Object value) {
    return write(value, 0);
  }

  private static JsonNode write(@Nullable Object value, int depth) {
    if (value == null || depth > MAX_DEPTH) {
      return NODES.nullNode();
    }
    if (value instanceof String || value instanceof Boolean || value instanceof Integer) {
      return BEANS.valueToTree(value);
    }
    if (value instanceof byte[] bytes) {
      return NODES.objectNode().put("bytes", Base64.getEncoder().encodeToString(bytes));
    }
    if (value instanceof Enum<?> constant) {
      return NODES
          .objectNode()
          .put("enum", constant.name())
          .put("class", constant.getDeclaringClass().getName());
    }
    if (value instanceof Collection<?> items) {
      ArrayNode array = NODES.arrayNode();
      items.forEach(item -> array.add(write(item, depth + 1)));
      return value instanceof Set ? NODES.objectNode().set("set", array) : array;
    }
    if (value instanceof Map<?, ?> map) {
      ArrayNode entries = NODES.arrayNode();
      map.forEach((k, v) -> entries.addArray().add(write(k, depth + 1)).add(write(v, depth + 1)));
      return NODES.objectNode().set("map", entries);
    }
    for (Scalar scalar : SCALARS) {
      if (scalar.type().isInstance(value)) {
        return NODES.objectNode().put(scalar.tag(), value.toString());
      }
    }
    return write(plain(value), depth + 1);
  }

  static @Nullable Object read(JsonNode node) {
    if (node.isValueNode()) {
      return BEANS.convertValue(node, Object.class);
    }
    if (node.isArray()) {
      List<@Nullable Object> items = new ArrayList<>();
      node.forEach(item -> items.add(read(item)));
      return items;
    }
    String tag = node.fieldNames().next();
    JsonNode value = node.path(tag);
    return switch (tag) {
      case "bytes" -> Base64.getDecoder().decode(value.asText());
      case "enum" -> constant(node.path("class").asText(), value.asText());
      case "set" -> new LinkedHashSet<>((List<?>) requireNonNull(read(value)));
      case "map" -> {
        Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
        value.forEach(entry -> map.put(read(entry.path(0)), read(entry.path(1))));
        yield map;
      }
      default ->
          SCALARS.stream()
              .filter(scalar -> scalar.tag().equals(tag))
              .findFirst()
              .map(scalar -> scalar.parser().apply(value.asText()))
              .orElseGet(value::asText);
    };
  }

  private static @Nullable Object plain(Object value) {
    try {
      return BEANS.convertValue(value, Object.class);
    } catch (IllegalArgumentException noJsonForm) {
      return value.toString();
    }
  }

  /** Returns an enum's constant, or its name if the application no longer has it. */
  private static Object constant(String className, String name) {
    if (ClassUtils.isPresent(className, null)) {
      Class<?> type = ClassUtils.resolveClassName(className, null);
      for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
        if (((Enum<?>) constant).name().equals(name)) {
          return constant;
        }
      }
    }
    return name;
  }
}
