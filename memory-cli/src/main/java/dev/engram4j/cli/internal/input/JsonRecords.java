package dev.engram4j.cli.internal.input;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Streams the objects of JSON Lines, of an array, or of an array inside a wrapper such as {@code
 * {"results": [...]}}. Only one is on the heap at a time.
 */
public final class JsonRecords {
  private static final Set<String> WRAPPERS =
      Set.of("results", "memories", "conversations", "data", "items", "springaichatmemory");
  private static final Pattern COMMENT = Pattern.compile("(//|#|/\\*).*");
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_YAML_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_SINGLE_QUOTES,
              JsonReadFeature.ALLOW_UNQUOTED_FIELD_NAMES,
              JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .build();

  private final JsonParser parser;
  private final long linesBefore;
  private final RecordHandler handler;

  /** The line on which the outermost value began, if that is an object. */
  private long objectLine;

  private JsonRecords(JsonParser parser, long linesBefore, RecordHandler handler) {
    this.parser = parser;
    this.linesBefore = linesBefore;
    this.handler = handler;
  }

  /** Returns whether text starts as JSON does. */
  public static boolean recognises(Text text) {
    String first = firstLine(text);
    return first.startsWith("{") || first.startsWith("[");
  }

  /** Returns whether text starts with an object that has this key. */
  public static boolean startsWithKey(Text text, String key) throws IOException {
    try (JsonParser parser = MAPPER.createParser(text.head())) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
          if (key.equalsIgnoreCase(parser.currentName())) {
            return true;
          }
          parser.nextToken();
          parser.skipChildren();
        }
      }
      return false;
    } catch (JsonProcessingException cutShort) {
      return false;
    }
  }

  /** Reads all records. In JSON Lines a syntax error costs one line, elsewhere all that follows. */
  public static void read(Text text, RecordHandler handler) throws IOException {
    Lines lines = new Lines(text);
    if (isWholeObject(firstLine(text))) {
      readLines(lines, handler);
      return;
    }
    JsonRecords records = new JsonRecords(MAPPER.createParser(lines), 0, handler);
    try {
      records.readAll();
    } catch (JsonProcessingException e) {
      JsonLocation location = e.getLocation();
      if (!(e instanceof StreamConstraintsException) || records.objectLine != lines.number()) {
        throw new InputException(
            location == null ? lines.number() : location.getLineNr(), describe(e));
      }
      // These are JSON Lines after all, of which the first was too long to tell.
      handler.reject(lines.number(), describe(e));
      if (lines.advance()) {
        readLines(lines, handler);
      }
    }
  }

  private static void readLines(Lines lines, RecordHandler handler) throws IOException {
    lines.oneByOne();
    do {
      try (JsonParser parser = MAPPER.createParser(lines)) {
        new JsonRecords(parser, lines.number() - 1, handler).readAll();
      } catch (JsonProcessingException e) {
        handler.reject(lines.number(), describe(e));
      }
    } while (lines.advance());
  }

  private void readAll() throws IOException {
    while (parser.nextToken() != null) {
      objectLine = parser.isExpectedStartObjectToken() ? line() : 0;
      if (parser.isExpectedStartArrayToken()) {
        readArray();
      } else if (parser.isExpectedStartObjectToken()) {
        readObjectOrWrapper();
      } else {
        readRecord();
      }
    }
  }

  /** Returns how many elements there were. */
  private long readArray() throws IOException {
    long count = 0;
    for (; parser.nextToken() != JsonToken.END_ARRAY; count++) {
      readRecord();
    }
    return count;
  }

  private void readRecord() throws IOException {
    long line = line();
    JsonNode value = MAPPER.readTree(parser);
    if (value.isObject()) {
      handler.offer(new Fields(value), line);
    } else if (!value.isNull()) {
      handler.reject(line, "Expected a JSON object, not " + Fields.quote(value.toString()) + ".");
    }
  }

  private void readObjectOrWrapper() throws IOException {
    long line = line();
    ObjectNode object = MAPPER.createObjectNode();
    boolean wrapper = false;
    long records = 0;
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      if (parser.nextToken() == JsonToken.START_ARRAY
          && WRAPPERS.contains(Fields.fold(name))
          && !object.has("text")) {
        wrapper = true;
        records += readArray();
      } else {
        object.set(name, MAPPER.readTree(parser));
      }
    }
    if (!wrapper || object.has("text")) {
      handler.offer(new Fields(object), line);
    } else {
      handler.unwrapped(new Fields(object), records);
    }
  }

  private long line() {
    return linesBefore + parser.currentTokenLocation().getLineNr();
  }

  private static String firstLine(Text text) {
    return text.head()
        .lines()
        .map(String::strip)
        .filter(line -> !line.isEmpty() && !COMMENT.matcher(line).matches())
        .findFirst()
        .orElse("");
  }

  private static boolean isWholeObject(String line) {
    try {
      return line.startsWith("{") && MAPPER.readTree(line).isObject();
    } catch (JsonProcessingException incomplete) {
      return false;
    }
  }

  private static String describe(JsonProcessingException e) {
    String cause = e.getOriginalMessage();
    if (e instanceof JsonEOFException || cause.startsWith("Unexpected end-of-input")) {
      return "The JSON is cut short.";
    }
    if (e instanceof StreamConstraintsException && cause.startsWith("String")) {
      return String.format(
          Locale.ROOT,
          "A text in it is past the limit of %,d characters.",
          MAPPER.getFactory().streamReadConstraints().getMaxStringLength());
    }
    JsonLocation location = e.getLocation();
    String column = location == null ? "" : " at column " + location.getColumnNr();
    // Jackson quotes an unquoted word, which may be a secret.
    String detail =
        cause.startsWith("Unrecognized token")
            ? "text needs quotes"
            : cause.replaceFirst(" \\(for .*", "");
    return "This is not valid JSON" + column + ": " + detail + ".";
  }
}
