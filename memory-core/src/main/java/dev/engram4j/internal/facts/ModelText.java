package dev.engram4j.internal.facts;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.internal.support.Clip;
import dev.engram4j.internal.text.ThinkTags;
import java.io.IOException;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** What goes to a model and what comes back: messages as JSON, and JSON amid a model's talk. */
public final class ModelText {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA)
          .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .build();
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("EEEE uuuu-MM-dd HH:mm xxx", Locale.ENGLISH);

  /** The most items that are read of any array in a reply. */
  static final int MOST_ITEMS = 100;

  private static final int REPLY_CHARS = 500_000;
  private static final int MOST_ATTEMPTS = 100;

  private ModelText() {}

  /** Returns an episode as a model sees it, with this in place of its whole text. */
  public static ObjectNode message(EpisodicEntry episode, String text) {
    ObjectNode message = JsonNodeFactory.instance.objectNode();
    message.put("role", episode.role().name().toLowerCase(Locale.ROOT));
    episode.speaker().ifPresent(speaker -> message.put("speaker", Clip.head(speaker, 100)));
    return message
        .put("time", TIME.format(episode.time().atZone(episode.zone())))
        .put("text", text);
  }

  /**
   * Returns a field of the last JSON object in a reply that has it, outside any reasoning block.
   *
   * @throws IllegalStateException if the reply is empty, cut off or without such an object
   */
  public static JsonNode fieldIn(String reply, String field) {
    return objectIn(reply, field).path(field);
  }

  /** Returns the last JSON object that has one of two fields, each of which must be an array. */
  static JsonNode arraysIn(String reply, String one, String other) {
    JsonNode object = objectIn(reply, one, other);
    for (String field : List.of(one, other)) {
      if (object.hasNonNull(field) && !object.path(field).isArray()) {
        throw unusable("has no array under \"" + field + '"');
      }
    }
    return object;
  }

  /** Returns the first items of an array, and none of anything else. */
  static Stream<JsonNode> itemsOf(JsonNode array) {
    return StreamSupport.stream(array.spliterator(), false).limit(array.isArray() ? MOST_ITEMS : 0);
  }

  /** Returns the texts of an array, or the one text that a model gave in its place. */
  static Stream<String> textsOf(JsonNode node) {
    return Stream.concat(Stream.of(node), itemsOf(node))
        .filter(JsonNode::isTextual)
        .map(text -> text.asText().strip());
  }

  private static JsonNode objectIn(String reply, String... fields) {
    if (reply.length() > REPLY_CHARS) {
      throw unusable("is longer than " + REPLY_CHARS + " characters");
    }
    // Bare JSON has no reasoning before it, though it may quote a tag.
    char[] answer =
        (reply.stripLeading().startsWith("{") ? reply : ThinkTags.strip(reply)).toCharArray();
    if (answer.length == 0 && !reply.isEmpty()) {
      throw unusable("is cut off while reasoning; allow the model more output tokens");
    }
    JsonNode found = null;
    int attempts = 0;
    int at = 0;
    while (at < answer.length && attempts < MOST_ATTEMPTS) {
      int length = 1;
      if (answer[at] == '{') {
        attempts++;
        try (JsonParser parser = JSON.createParser(answer, at, answer.length - at)) {
          JsonNode object = JSON.readTree(parser);
          found = Stream.of(fields).anyMatch(object::hasNonNull) ? object : found;
          length = Math.max(1, (int) parser.currentLocation().getCharOffset());
        } catch (IOException e) {
          // A stray brace in prose is skipped, but a truncated or malformed answer fails the whole
          // reply.
          if (e instanceof JsonEOFException || opens(answer, at, fields)) {
            throw unusable("is cut off or malformed; allow the model more output tokens");
          }
        }
      }
      at += length;
    }
    if (found == null) {
      throw unusable(
          reply.isBlank() ? "is empty" : "holds no JSON object with \"" + fields[0] + '"');
    }
    return found;
  }

  private static boolean opens(char[] answer, int at, String... fields) {
    String start = new String(answer, at + 1, Math.min(40, answer.length - at - 1));
    return Stream.of(fields).anyMatch(field -> start.stripLeading().startsWith('"' + field + '"'));
  }

  /** The reply itself stays out of the message, since it may repeat what users said. */
  private static IllegalStateException unusable(String why) {
    return new IllegalStateException("The model's reply " + why + ".");
  }
}
