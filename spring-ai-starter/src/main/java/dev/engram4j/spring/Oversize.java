package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spring.Part.Call;
import dev.engram4j.spring.Part.Content;
import dev.engram4j.spring.Part.Medium;
import dev.engram4j.spring.Part.Result;
import dev.engram4j.spring.Part.Thought;
import dev.engram4j.spring.Part.Unknown;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.content.Media;

/** Shrinks a message that is too large for a window, so that its turn can still be stored. */
final class Oversize {
  private Oversize() {}

  /** Returns a message in which each part that has more characters is cut short or left out. */
  static Message shrink(Message message, int most) {
    Map<String, Object> metadata = new HashMap<>(message.getMetadata());
    metadata.values().removeIf(value -> TypedJson.write(value).toString().length() > most);
    List<Part> parts = shrink(Messages.parts(message), most, ChatText::head);
    if (!(message instanceof AssistantMessage)) {
      return Messages.build(message.getMessageType(), parts, metadata);
    }
    String reasoning = DeepSeekMessages.reasoningOf(message);
    return DeepSeekMessages.withReasoning(
        Messages.assistant(parts, metadata),
        reasoning == null ? null : ChatText.head(reasoning, most));
  }

  private static List<Part> shrink(
      List<Part> parts, int most, BiFunction<String, Integer, String> cut) {
    List<Part> kept = new ArrayList<>();
    for (Part part : parts) {
      Content content = shrink(part, most);
      if (content != null) {
        boolean payloadFits = part.payload() == null || part.payload().data().length() <= most;
        kept.add(new Part(content, payloadFits ? part.payload() : null, part.attributes()));
      }
    }
    String text = cut.apply(PartTexts.of(kept), most);
    boolean lostMedia = Part.all(kept, Medium.class).size() < Part.all(parts, Medium.class).size();
    return PartTexts.replace(kept, text.isBlank() && lostMedia ? ChatText.mediumLeftOut() : text);
  }

  /** Returns null for a part that is too large and cannot be cut. */
  private static @Nullable Content shrink(Part part, int most) {
    Content content = part.content();
    if (content instanceof Result result) {
      return result.with(shrink(result.parts(), most, ChatText::ends));
    } else if (content instanceof Call call) {
      return new Call(shrink(call.call(), most));
    } else if (content instanceof Medium medium) {
      return chars(medium.media()) <= most ? content : null;
    } else if (content instanceof Unknown block) {
      return block.json().length() <= most ? content : null;
    } else if (content instanceof Thought thought) {
      Thought cut = new Thought(head(thought.text(), most), head(thought.summary(), most));
      // A signature holds only for the whole thought.
      return part.payload() == null || cut.equals(thought) ? cut : null;
    }
    return content;
  }

  private static @Nullable String head(@Nullable String text, int most) {
    return text == null || text.length() <= most ? text : ChatText.head(text, most);
  }

  /** Arguments must stay JSON, so they cannot be cut. */
  private static ToolCall shrink(ToolCall call, int most) {
    return requireNonNullElse(call.arguments(), "").length() <= most
        ? call
        : new ToolCall(call.id(), call.type(), call.name(), "{}");
  }

  private static long chars(Media medium) {
    return medium.getData() instanceof byte[] bytes
        ? bytes.length * 4L / 3
        : medium.getData().toString().length();
  }
}
