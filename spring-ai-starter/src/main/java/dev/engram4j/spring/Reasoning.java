package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spring.Part.Payload;
import dev.engram4j.spring.Part.Text;
import dev.engram4j.spring.Part.Thought;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;

/**
 * Tells a model's reasoning from its speech. On Spring AI 2.1 it is a part of its own; the older
 * lines' clients leave marks in the metadata.
 */
final class Reasoning {
  // Gemini marks a thought with the first. A stream's aggregator glues thoughts and speech
  // together, and keeps each apart under the other two.
  private static final String IS_THOUGHT = "isThought";
  private static final String THOUGHTS = "thoughts";
  private static final String SPEECH = "outputWithoutThoughts";

  // Anthropic's thinking and redacted thinking are generations whose only key is one of the first
  // two. Its client sends back what it finds under the third.
  private static final String SIGNATURE = "signature";
  private static final String REDACTED = "data";
  private static final String SIGNED_BLOCKS = "anthropicThinkingContents";

  /** True on a chunk of Anthropic's thinking; from Ollama, the thought's text. */
  private static final String THINKING = "thinking";

  private static final Set<String> COPIES =
      Set.of(THOUGHTS, SPEECH, SIGNED_BLOCKS, THINKING, "thinkingText");

  /** Providers of Claude, whose signature covers all that precedes the thought. */
  private static final List<String> BINDING_PROVIDERS = List.of("anthropic", "bedrock");

  private Reasoning() {}

  /** Returns whether a whole message is nothing but reasoning. */
  static boolean isThought(Message message) {
    if (!(message instanceof AssistantMessage reply) || reply.hasToolCalls()) {
      return false;
    }
    List<Part> parts = Messages.parts(reply);
    return hasThought(parts) ? isAllThought(parts) : isMarkedAsThought(reply);
  }

  /** Returns whether parts hold reasoning, and nothing else but blank text. */
  static boolean isAllThought(List<Part> parts) {
    return hasThought(parts)
        && parts.stream()
            .map(Part::content)
            .allMatch(
                c -> c instanceof Thought || (c instanceof Text text && text.text().isBlank()));
  }

  /** Returns whether a generation's text is reasoning, as on the lines without parts. */
  static boolean isMarkedAsThought(AssistantMessage reply) {
    if (reply.hasToolCalls() || hasThought(Messages.parts(reply))) {
      return false;
    }
    Map<String, Object> metadata = reply.getMetadata();
    return (Boolean.TRUE.equals(metadata.get(IS_THOUGHT)) && !metadata.containsKey(SPEECH))
        || (hasOnly(reply, SIGNATURE) && metadata.get(SIGNATURE) != null)
        || (hasOnly(reply, REDACTED) && reply.getText() == null);
  }

  /** Returns whether the text of a stream's chunk is reasoning, whose signature is yet to come. */
  static boolean isThoughtChunk(AssistantMessage chunk) {
    Map<String, Object> metadata = chunk.getMetadata();
    boolean isMarked =
        hasOnly(chunk, SIGNATURE)
            || (Boolean.TRUE.equals(metadata.get(THINKING)) && !metadata.containsKey(SIGNATURE));
    return isMarkedAsThought(chunk) || (isMarked && !hasThought(Messages.parts(chunk)));
  }

  /** Returns whether a message has a part that is valid only after the prompt that produced it. */
  static boolean isBoundToPrompt(Message message) {
    return Messages.parts(message).stream().anyMatch(Reasoning::isBoundToPrompt);
  }

  /** Returns a message's text as it was delivered, which may still have think tags. */
  static String delivered(AssistantMessage message) {
    return message.getMetadata().get(SPEECH) instanceof String speech
        ? speech
        : requireNonNullElse(message.getText(), "");
  }

  /**
   * Returns a message as a window keeps it. Reasoning stays only where a client reads it back: in
   * parts, Gemini's signatures and DeepSeek's reasoning content.
   */
  static Message tidy(Message message) {
    return without(message, part -> false);
  }

  /** Like {@link #tidy}, and without the reasoning that is bound to its prompt. */
  static Message removeFrom(Message message) {
    return without(message, Reasoning::isBoundToPrompt);
  }

  /**
   * Returns a reply's metadata less its copies of the parts' signatures. Were one left when its
   * part has gone, it would mark the answer as a thought.
   */
  static Map<String, Object> ownMetadata(AssistantMessage reply) {
    Map<String, Object> metadata = new HashMap<>(reply.getMetadata());
    for (Part part : Messages.parts(reply)) {
      if (part.content() instanceof Thought && part.payload() != null) {
        metadata.remove(SIGNATURE, part.payload().data());
        metadata.remove(REDACTED, part.payload().data());
      }
    }
    return metadata;
  }

  private static Message without(Message message, Predicate<Part> unwanted) {
    if (!(message instanceof AssistantMessage reply)) {
      return message;
    }
    Map<String, Object> metadata = ownMetadata(reply);
    if (metadata.containsKey(SPEECH)) {
      metadata.remove(IS_THOUGHT);
    }
    metadata.keySet().removeAll(COPIES);
    List<Part> parts = Messages.parts(reply);
    List<Part> kept =
        PartTexts.replace(
            parts.stream().filter(unwanted.negate()).toList(),
            ChatText.withoutThoughts(delivered(reply)));
    return metadata.size() == reply.getMetadata().size() && kept.equals(parts)
        ? reply
        : Messages.copy(reply, kept, metadata);
  }

  private static boolean isBoundToPrompt(Part part) {
    Payload payload = part.payload();
    return part.content() instanceof Thought
        && payload != null
        && BINDING_PROVIDERS.stream()
            .anyMatch(payload.provider().toLowerCase(Locale.ROOT)::contains);
  }

  private static boolean hasThought(List<Part> parts) {
    return parts.stream().anyMatch(part -> part.content() instanceof Thought);
  }

  private static boolean hasOnly(AssistantMessage message, String key) {
    return message.getMetadata().keySet().equals(Set.of(key, AbstractMessage.MESSAGE_TYPE));
  }
}
