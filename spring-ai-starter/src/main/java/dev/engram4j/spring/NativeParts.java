package dev.engram4j.spring;

import dev.engram4j.spring.Part.Call;
import dev.engram4j.spring.Part.Content;
import dev.engram4j.spring.Part.Medium;
import dev.engram4j.spring.Part.Payload;
import dev.engram4j.spring.Part.Result;
import dev.engram4j.spring.Part.Text;
import dev.engram4j.spring.Part.Thought;
import dev.engram4j.spring.Part.Unknown;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.beans.BeanUtils;
import org.springframework.util.ClassUtils;

/**
 * Translates the parts of Spring AI 2.1 to {@link Part}s and back. The older lines lack their
 * classes, hence the reflection.
 */
final class NativeParts {
  private static final String PACKAGE = Message.class.getPackageName() + ".part.";

  /** Whether this line's messages are lists of parts. */
  static final boolean EXIST = ClassUtils.hasMethod(AbstractMessage.class, "getParts");

  private static final Map<String, Constructor<?>> CONSTRUCTORS = new ConcurrentHashMap<>();

  private NativeParts() {}

  static List<Part> of(AbstractMessage message) {
    return read((List<?>) Reflect.call(AbstractMessage.class, message, "getParts"));
  }

  /** Adds parts to the builder of a message. */
  static void addTo(Object builder, List<Part> parts) {
    Reflect.set(builder.getClass(), builder, "parts", List.class, write(parts));
  }

  private static List<Part> read(List<?> originals) {
    List<Part> parts = new ArrayList<>();
    for (Object original : originals) {
      Content content = contentOf(original);
      if (content != null) {
        parts.add(new Part(content, payloadOf(original), get(original, "attributes")));
      }
    }
    return parts;
  }

  /** Returns null for a kind that a later release has added. */
  private static @Nullable Content contentOf(Object part) {
    return switch (part.getClass().getSimpleName()) {
      case "TextPart" -> new Text(get(part, "text"));
      case "ReasoningPart" ->
          new Thought((String) Reflect.find(part, "text"), (String) Reflect.find(part, "summary"));
      case "ToolCallPart" -> new Call(NativeParts.<ToolCall>get(part, "toolCall"));
      case "MediaPart" -> new Medium(get(part, "media"));
      case "UnknownPart" ->
          new Unknown(get(part, "provider"), get(part, "kind"), get(part, "rawJson"));
      case "ToolResultPart" ->
          new Result(
              (String) Reflect.find(part, "id"),
              (String) Reflect.find(part, "name"),
              read(get(part, "content")),
              get(part, "isError"));
      default -> null;
    };
  }

  private static @Nullable Payload payloadOf(Object part) {
    Object payload = Reflect.find(part, "payload");
    return payload == null
        ? null
        : new Payload(get(payload, "provider"), get(payload, "kind"), get(payload, "data"));
  }

  private static List<Object> write(List<Part> parts) {
    return parts.stream().map(NativeParts::write).toList();
  }

  private static Object write(Part part) {
    Payload own = part.payload();
    Object payload =
        own == null ? null : create("OpaquePayload", own.provider(), own.kind(), own.data());
    Map<String, String> attributes = part.attributes();
    Content content = part.content();
    if (content instanceof Text text) {
      return create("TextPart", text.text(), payload, attributes);
    } else if (content instanceof Thought thought) {
      return create("ReasoningPart", thought.text(), thought.summary(), payload, attributes);
    } else if (content instanceof Call call) {
      return create("ToolCallPart", call.call(), payload, attributes);
    } else if (content instanceof Medium medium) {
      return create("MediaPart", medium.media(), payload, attributes);
    } else if (content instanceof Unknown block) {
      return create(
          "UnknownPart", block.provider(), block.kind(), block.json(), payload, attributes);
    }
    Result result = (Result) content;
    return create(
        "ToolResultPart",
        result.id(),
        result.name(),
        write(result.parts()),
        result.isError(),
        payload,
        attributes);
  }

  private static Object create(String record, @Nullable Object... components) {
    return BeanUtils.instantiateClass(
        CONSTRUCTORS.computeIfAbsent(record, name -> constructor(name, components.length)),
        components);
  }

  private static Constructor<?> constructor(String record, int components) {
    Class<?> type = ClassUtils.resolveClassName(PACKAGE + record, Message.class.getClassLoader());
    return Arrays.stream(type.getConstructors())
        .filter(constructor -> constructor.getParameterCount() == components)
        .findFirst()
        .orElseThrow(
            () -> new IllegalStateException("This Spring AI's " + record + " is not supported."));
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T get(Object record, String component) {
    return (T) Reflect.call(record.getClass(), record, component);
  }
}
