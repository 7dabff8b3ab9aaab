package dev.engram4j.langchain4j;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Turns a memory id into text that is the same after a restart and differs between ids. */
final class MemoryIds {
  /**
   * What Quarkus passes for a method without a {@code @MemoryId}: the class and identity hash of
   * the request's context, then the method. The hash recurs in other requests and other processes.
   */
  private static final Pattern OF_REQUEST =
      Pattern.compile("io\\.quarkus\\.[\\w.$]+@\\p{XDigit}{1,8}(#.*)?");

  /** The same for a WebSocket's connection or any other scope: its id, then the method. */
  private static final Pattern MADE_UP =
      Pattern.compile(".*#(?:[a-z_]\\w*+\\.)++[A-Z][\\w$]*+\\.[\\w$]++");

  private MemoryIds() {}

  static boolean isMadeUp(Object id) {
    return isOfRequest(id) || (id instanceof String text && MADE_UP.matcher(text).matches());
  }

  static boolean isOfRequest(Object id) {
    return id instanceof String text && OF_REQUEST.matcher(text).matches();
  }

  static String text(Object id) {
    if (id instanceof String text) {
      return text;
    }
    try {
      if (id.getClass().getMethod("toString").getDeclaringClass() == Object.class) {
        throw new IllegalArgumentException(
            "A memory id needs a toString() of its own, which "
                + id.getClass().getTypeName()
                + " lacks, so its memory would be lost at a restart. Use a MemoryScope, a string, a"
                + " number, a UUID or a record, or override toString().");
      }
      return id instanceof Record ? id + disambiguation(id) : id.toString();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(
          "The memory id of type " + id.getClass().getName() + " cannot be read.", e);
    }
  }

  /** A record prints its components unquoted, so one that holds ", b=" could pass for two. */
  private static String disambiguation(Object id) throws ReflectiveOperationException {
    List<String> parts = new ArrayList<>();
    for (RecordComponent component : id.getClass().getRecordComponents()) {
      Method accessor = component.getAccessor();
      Object value = accessor.trySetAccessible() ? accessor.invoke(id) : null;
      parts.add(value == null ? "" : text(value));
    }
    return parts.stream().anyMatch(part -> part.contains("="))
        ? parts.stream().map(MemoryIds::quote).collect(Collectors.joining(",", "[", "]"))
        : "";
  }

  /** Stored ids hold these quotes, so they never change. */
  private static String quote(String part) {
    return '"' + new String(JsonStringEncoder.getInstance().quoteAsString(part)) + '"';
  }
}
