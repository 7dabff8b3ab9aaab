package dev.engram4j.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;

/**
 * Tells, in a later call, whether a reply still follows the very prompt that produced it, which is
 * when Anthropic takes its thinking back. The seal is a checksum of that prompt in the reply's
 * metadata, so it lasts in any window that keeps metadata.
 */
final class PromptSeal {
  private static final String KEY = "engram4j_prompt";

  /** Getters of the options that Anthropic's client turns into a part of the prompt. */
  private static final List<String> UNSEEN =
      List.of("getCitationDocuments", "getWebSearchTool", "getSkillContainer");

  private final CRC32 checksum = new CRC32();

  /** Starts with what precedes the conversation, wherever the system messages stand. */
  private PromptSeal(@Nullable ChatOptions options, List<Message> messages) {
    add(options == null ? null : options.getModel());
    add(String.valueOf(hasUnseenParts(options)));
    if (options instanceof ToolCallingChatOptions tools) {
      for (ToolCallback tool : SpringAiCompat.toolsOf(tools)) {
        ToolDefinition definition = tool.getToolDefinition();
        add(definition.name());
        add(definition.description());
        add(definition.inputSchema());
      }
    }
    messages.stream().filter(SystemMessage.class::isInstance).forEach(m -> add(m.getText()));
  }

  /**
   * Seals the replies of a response or chunk that have such thinking, unless the model may have got
   * another prompt than this request's.
   */
  static void put(ChatClientResponse response, ChatClientRequest request) {
    ChatResponse chat = response.chatResponse();
    if (!NativeParts.EXIST || chat == null) {
      return;
    }
    for (Generation generation : chat.getResults()) {
      if (Reasoning.isBoundToPrompt(generation.getOutput()) && isFinal(request)) {
        Prompt prompt = request.prompt();
        PromptSeal seal = new PromptSeal(prompt.getOptions(), prompt.getInstructions());
        prompt.getInstructions().forEach(seal::add);
        generation.getOutput().getMetadata().put(KEY, seal.value());
      }
    }
  }

  /**
   * Returns the messages to send: a sealed reply has its thinking if the seal holds.
   *
   * @param whole the messages with all their reasoning
   * @param guarded the same messages, with the reasoning that is safe for an unsealed reply
   */
  static List<Message> check(
      List<Message> whole, List<Message> guarded, @Nullable ChatOptions options) {
    if (whole.stream().noneMatch(PromptSeal::isSealed)) {
      return guarded;
    }
    PromptSeal seal = new PromptSeal(options, guarded);
    List<Message> sent = new ArrayList<>();
    for (int i = 0; i < whole.size(); i++) {
      Message message = whole.get(i);
      if (!isSealed(message)) {
        message = guarded.get(i);
      } else if (!seal.value().equals(message.getMetadata().get(KEY))) {
        message = Reasoning.removeFrom(message);
      }
      seal.add(message);
      sent.add(message);
    }
    return sent;
  }

  private static boolean isSealed(Message message) {
    return message.getMetadata().containsKey(KEY) && Reasoning.isBoundToPrompt(message);
  }

  /** Spring AI adds the format of an entity to the question after every advisor has run. */
  private static boolean isFinal(ChatClientRequest request) {
    return !new CallParams(request).asksForStructuredOutput()
        && !hasUnseenParts(request.prompt().getOptions());
  }

  private static boolean hasUnseenParts(@Nullable ChatOptions options) {
    return UNSEEN.stream()
        .map(getter -> Reflect.find(options, getter))
        .anyMatch(value -> value != null && !(value instanceof Collection<?> all && all.isEmpty()));
  }

  private void add(Message message) {
    if (!(message instanceof SystemMessage)) {
      ObjectNode parts = JsonNodeFactory.instance.objectNode();
      PartsJson.write(Messages.parts(message), false, parts);
      add(message.getMessageType().name());
      add(message.getText());
      add(parts.toString());
    }
  }

  private void add(@Nullable String text) {
    checksum.update(String.valueOf(text).getBytes(UTF_8));
    checksum.update(0);
  }

  private Integer value() {
    return (int) checksum.getValue();
  }
}
