package dev.engram4j.spring;

import dev.engram4j.spring.Part.Call;
import dev.engram4j.spring.Part.Medium;
import dev.engram4j.spring.Part.Result;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.ai.chat.messages.AbstractMessage;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.MessageType;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.content.Media;
import org.springframework.ai.content.MediaContent;

/**
 * Takes messages apart and builds them from parts. Whatever edits a message does it through these,
 * since Spring AI's builders for text, calls and media lose the parts of 2.1. On the older lines a
 * message is its text, calls and media, in that order, and takes nothing else from its parts.
 */
final class Messages {
  private Messages() {}

  /** Returns a message's parts, less the fragments of a tool call that is still being streamed. */
  static List<Part> parts(Message message) {
    return NativeParts.EXIST && message instanceof AbstractMessage whole
        ? NativeParts.of(whole).stream().filter(part -> !StreamedParts.isFragment(part)).toList()
        : flatParts(message);
  }

  static List<ToolCall> calls(Message message) {
    return message instanceof AssistantMessage reply ? reply.getToolCalls() : List.of();
  }

  static List<ToolResponse> results(Message message) {
    return message instanceof ToolResponseMessage tool ? tool.getResponses() : List.of();
  }

  /** Returns whether a message calls tools or holds their results. */
  static boolean isOfRound(Message message) {
    return message instanceof ToolResponseMessage || !calls(message).isEmpty();
  }

  /** Returns whether a message has no more than every line can hold. */
  static boolean isFlat(Message message) {
    return parts(message).equals(flatParts(message));
  }

  static Message build(MessageType type, List<Part> parts, Map<String, Object> metadata) {
    return switch (type) {
      case SYSTEM -> SystemMessage.builder().text(PartTexts.of(parts)).metadata(metadata).build();
      case USER -> user(parts, metadata);
      case ASSISTANT -> assistant(parts, metadata);
      case TOOL -> tool(parts, metadata);
    };
  }

  /** Returns a message with other parts and metadata. DeepSeek's keeps its class and reasoning. */
  static Message copy(Message message, List<Part> parts, Map<String, Object> metadata) {
    return message instanceof AssistantMessage reply
        ? copy(reply, parts, metadata)
        : build(message.getMessageType(), parts, metadata);
  }

  static AssistantMessage copy(
      AssistantMessage message, List<Part> parts, Map<String, Object> metadata) {
    return DeepSeekMessages.withReasoning(
        assistant(parts, metadata), DeepSeekMessages.reasoningOf(message));
  }

  static UserMessage user(List<Part> parts, Map<String, Object> metadata) {
    UserMessage.Builder builder = UserMessage.builder().metadata(metadata);
    if (NativeParts.EXIST && !parts.isEmpty()) {
      NativeParts.addTo(builder, parts);
      return builder.build();
    }
    return builder.text(PartTexts.of(parts)).media(media(parts)).build();
  }

  static AssistantMessage assistant(List<Part> parts, Map<String, Object> metadata) {
    var builder = AssistantMessage.builder().properties(metadata);
    if (NativeParts.EXIST) {
      NativeParts.addTo(builder, parts);
      return builder.build();
    }
    return builder
        .content(PartTexts.joined(parts))
        .toolCalls(Part.all(parts, Call.class).stream().map(Call::call).toList())
        .media(media(parts))
        .build();
  }

  private static ToolResponseMessage tool(List<Part> parts, Map<String, Object> metadata) {
    ToolResponseMessage.Builder builder = ToolResponseMessage.builder().metadata(metadata);
    if (NativeParts.EXIST) {
      NativeParts.addTo(builder, parts);
      return builder.build();
    }
    return builder
        .responses(Part.all(parts, Result.class).stream().map(Result::response).toList())
        .build();
  }

  private static List<Media> media(List<Part> parts) {
    return Part.all(parts, Medium.class).stream().map(Medium::media).toList();
  }

  private static List<Part> flatParts(Message message) {
    if (message instanceof ToolResponseMessage tool) {
      return tool.getResponses().stream().map(Result::of).map(Part::of).toList();
    }
    List<Part> parts = new ArrayList<>();
    if (message.getText() != null) {
      parts.add(Part.text(message.getText()));
    }
    calls(message).forEach(call -> parts.add(Part.of(new Call(call))));
    if (message instanceof MediaContent rich) {
      rich.getMedia().forEach(media -> parts.add(Part.of(new Medium(media))));
    }
    return parts;
  }
}
