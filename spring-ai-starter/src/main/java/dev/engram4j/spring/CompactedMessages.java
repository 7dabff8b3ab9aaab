package dev.engram4j.spring;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.spi.chat.ChatText;
import dev.engram4j.spi.chat.MessageShape;
import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;

/** Lets core fit Spring AI's messages into a request. Nothing else edits a tool loop's history. */
final class CompactedMessages implements MessageShape<Message> {
  static final CompactedMessages SHAPE = new CompactedMessages();

  private CompactedMessages() {}

  /** Takes out what {@link ToolTrace} has appended to a result, so that it is not stored. */
  Message withoutCures(Message message) {
    List<String> results = results(message);
    List<String> own = results.stream().map(ChatText::withoutCure).toList();
    return own.equals(results) ? message : withResults(message, own);
  }

  @Override
  public WindowMessage.Type type(Message message) {
    return WindowMessage.Type.valueOf(message.getMessageType().name());
  }

  @Override
  public String text(Message message) {
    StringBuilder text = new StringBuilder(requireNonNullElse(message.getText(), ""));
    for (ToolCall call : Messages.calls(message)) {
      text.append(call.id()).append(call.name()).append(call.arguments());
    }
    return text.toString();
  }

  @Override
  public List<String> calledTools(Message message) {
    return Messages.calls(message).stream().map(ToolCall::name).toList();
  }

  @Override
  public List<String> results(Message message) {
    return Messages.results(message).stream()
        .map(one -> requireNonNullElse(one.responseData(), ""))
        .toList();
  }

  @Override
  public Message withResults(Message message, List<String> results) {
    Iterator<String> texts = results.iterator();
    List<Part> parts = new ArrayList<>();
    for (Part part : Messages.parts(message)) {
      parts.add(
          part.content() instanceof Part.Result old
              ? part.with(old.with(PartTexts.replace(old.parts(), texts.next())))
              : part);
    }
    return Messages.copy(message, parts, message.getMetadata());
  }
}
