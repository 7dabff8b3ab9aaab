package dev.engram4j.spring;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.engram4j.spring.Part.Call;
import dev.engram4j.spring.Part.Content;
import dev.engram4j.spring.Part.Medium;
import dev.engram4j.spring.Part.Payload;
import dev.engram4j.spring.Part.Result;
import dev.engram4j.spring.Part.Text;
import dev.engram4j.spring.Part.Thought;
import dev.engram4j.spring.Part.Unknown;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.content.Media;
import org.springframework.util.MimeType;

/**
 * The stored form of the parts of a message or of a tool's result, which must stay readable for
 * ever. The text is stored apart, and {@code calls}, {@code results} and {@code media} are lists
 * that every release reads. If there is more to say, {@code parts} gives the order and the rest:
 *
 * <pre>
 * "parts": [{"is": "thought", "text": "Room 3 is free.", "payload": {...}},
 *           {"is": "text", "chars": 12},
 *           {"is": "calls", "attributes": {"itemId": "fc_1"}}]
 * </pre>
 *
 * <p>A part that names a list is that list's next entry. No string is stored twice or encoded, so
 * whatever core masks in the text or in the JSON is masked in the parts that are read.
 */
final class PartsJson {
  private static final String PARTS = "parts";
  private static final String CALLS = "calls";
  private static final String RESULTS = "results";
  private static final String MEDIA = "media";
  private static final List<String> LISTS = List.of(CALLS, RESULTS, MEDIA);

  private PartsJson() {}

  /**
   * Writes all but the text.
   *
   * @param isFlat whether the parts are just the text and then the lists
   */
  static void write(List<Part> parts, boolean isFlat, ObjectNode into) {
    ArrayNode layout = into.arrayNode();
    for (Part part : parts) {
      ObjectNode entry = layout.addObject();
      write(part.content(), entry, into);
      Payload payload = part.payload();
      if (payload != null) {
        entry
            .putObject("payload")
            .put("provider", payload.provider())
            .put("kind", payload.kind())
            .put("data", payload.data())
            .put("check", check(part.content(), payload));
      }
      // Sorted, so that a message saved again is seen to be unchanged.
      new TreeMap<>(part.attributes())
          .forEach((key, value) -> entry.withObjectProperty("attributes").put(key, value));
    }
    if (!isFlat) {
      into.set(PARTS, layout);
    }
  }

  private static void write(Content content, ObjectNode entry, ObjectNode into) {
    if (content instanceof Text text) {
      entry.put("is", "text").put("chars", text.text().length());
    } else if (content instanceof Thought thought) {
      entry.put("is", "thought").put("text", thought.text()).put("summary", thought.summary());
    } else if (content instanceof Unknown block) {
      entry
          .put("is", "unknown")
          .put("provider", block.provider())
          .put("kind", block.kind())
          .put("json", block.json());
    } else if (content instanceof Call call) {
      addTo(CALLS, entry, into)
          .put("id", call.call().id())
          .put("type", call.call().type())
          .put("name", call.call().name())
          .put("arguments", call.call().arguments());
    } else if (content instanceof Medium medium) {
      addTo(MEDIA, entry, into)
          .put("id", medium.media().getId())
          .put("name", medium.media().getName())
          .put("type", medium.media().getMimeType().toString())
          .set("data", TypedJson.write(medium.media().getData()));
    } else if (content instanceof Result result) {
      List<Part> own = result.parts();
      ObjectNode node =
          addTo(RESULTS, entry, into)
              .put("id", result.id())
              .put("name", result.name())
              .put("data", PartTexts.joined(own));
      if (result.isError()) {
        node.put("error", true);
      }
      write(own, own.size() <= 1 && own.stream().allMatch(Part::isPlainText), node);
    }
  }

  private static ObjectNode addTo(String list, ObjectNode entry, ObjectNode into) {
    entry.put("is", list);
    return into.withArrayProperty(list).addObject();
  }

  /** Reads parts. A text that has changed its length since it was stored becomes one part. */
  static List<Part> read(JsonNode from, @Nullable String text) {
    if (!from.has(PARTS)) {
      List<Part> parts = new ArrayList<>();
      if (text != null) {
        parts.add(Part.text(text));
      }
      for (String list : LISTS) {
        from.path(list).forEach(node -> parts.add(Part.of(listed(list, node))));
      }
      return parts;
    }
    String whole = requireNonNullElse(text, "");
    Map<String, Iterator<JsonNode>> lists = new HashMap<>();
    LISTS.forEach(list -> lists.put(list, from.path(list).iterator()));
    List<Part> parts = new ArrayList<>();
    int offset = 0;
    for (JsonNode entry : from.path(PARTS)) {
      int chars = entry.path("chars").asInt();
      Content content = content(entry, lists, offset, chars, whole);
      offset += chars;
      if (content != null) {
        parts.add(new Part(content, payload(entry.path("payload"), content), attributes(entry)));
      }
    }
    return offset == whole.length() ? parts : PartTexts.gather(parts, whole);
  }

  /** Returns null for a kind that a later release has added. */
  private static @Nullable Content content(
      JsonNode entry, Map<String, Iterator<JsonNode>> lists, int offset, int chars, String text) {
    String kind = entry.path("is").asText();
    Iterator<JsonNode> list = lists.get(kind);
    if (list != null) {
      return list.hasNext() ? listed(kind, list.next()) : null;
    }
    return switch (kind) {
      case "text" ->
          new Text(offset + chars <= text.length() ? text.substring(offset, offset + chars) : "");
      case "thought" -> new Thought(string(entry, "text"), string(entry, "summary"));
      case "unknown" ->
          new Unknown(string(entry, "provider"), string(entry, "kind"), string(entry, "json"));
      default -> null;
    };
  }

  private static Content listed(String list, JsonNode node) {
    String id = string(node, "id");
    String name = string(node, "name");
    return switch (list) {
      case CALLS ->
          new Call(new ToolCall(id, string(node, "type"), name, string(node, "arguments")));
      case RESULTS ->
          new Result(id, name, read(node, string(node, "data")), node.path("error").asBoolean());
      default ->
          new Medium(
              SpringAiCompat.withData(
                      Media.builder(), requireNonNull(TypedJson.read(node.path("data"))))
                  .id(id)
                  .name(name)
                  .mimeType(MimeType.valueOf(string(node, "type")))
                  .build());
    };
  }

  /**
   * Leaves a payload out once it, or the thought that it signs, has been masked. The provider would
   * refuse it, and it may hold the original thought in encrypted form.
   */
  private static @Nullable Payload payload(JsonNode node, Content content) {
    if (node.isMissingNode()) {
      return null;
    }
    Payload payload =
        new Payload(string(node, "provider"), string(node, "kind"), string(node, "data"));
    return node.path("check").asInt() == check(content, payload) ? payload : null;
  }

  private static int check(Content content, Payload payload) {
    return content instanceof Thought thought
        ? Objects.hash(payload.data(), thought.text(), thought.summary())
        : payload.data().hashCode();
  }

  private static Map<String, String> attributes(JsonNode entry) {
    Map<String, String> attributes = new HashMap<>();
    for (Map.Entry<String, JsonNode> attribute : entry.path("attributes").properties()) {
      attributes.put(attribute.getKey(), attribute.getValue().asText());
    }
    return attributes;
  }

  private static String string(JsonNode node, String field) {
    return node.path(field).textValue();
  }
}
