package dev.engram4j.spring;

import static dev.engram4j.spring.CompactedMessages.SHAPE;

import dev.engram4j.spi.chat.WindowMessage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.AssistantMessage.ToolCall;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.messages.ToolResponseMessage.ToolResponse;
import org.springframework.ai.chat.prompt.Prompt;

/**
 * The block as a tool's result that follows the user's message, for an application that has
 * Anthropic or Bedrock cache its history. Their clients put the cache's breakpoint on the last
 * user's message and offer no other place. With the block in that message, no later turn would
 * match the entry.
 */
final class BlockExchange {
  private static final String CALL_ID = "engram4j_block";
  private static final String TOOL = "memory_recall";

  private BlockExchange() {}

  /**
   * Returns whether a prompt asks for that cache. Thinking with a fixed budget rules the exchange
   * out, since Anthropic turns it off for a turn whose tool call has no thinking block. So does a
   * request to Bedrock that has no tools.
   */
  static boolean suits(Prompt prompt) {
    Object strategy =
        Reflect.find(Reflect.find(prompt.getOptions(), "getCacheOptions"), "getStrategy");
    if (!isNamed(strategy, "CONVERSATION_HISTORY")
        || SHAPE.lastQuestion(prompt.getInstructions()) < 0
        || BedrockRounds.areRefused(prompt.getOptions())) {
      return false;
    }
    Object thinking = Reflect.find(prompt.getOptions(), "getThinking");
    // Spring AI 2.0 has the first method, and 1.1 the second.
    return !Boolean.TRUE.equals(Reflect.find(thinking, "isEnabled"))
        && !isNamed(Reflect.find(thinking, "type"), "ENABLED");
  }

  static Prompt addTo(Prompt prompt, String block) {
    List<Message> messages = new ArrayList<>(prompt.getInstructions());
    messages.addAll(
        SHAPE.lastQuestion(prompt.getInstructions()) + 1,
        List.of(
            AssistantMessage.builder()
                .content("")
                .toolCalls(List.of(new ToolCall(CALL_ID, "function", TOOL, "{}")))
                .build(),
            ToolResponseMessage.builder()
                .responses(List.of(new ToolResponse(CALL_ID, TOOL, block)))
                .build()));
    return new Prompt(messages, prompt.getOptions());
  }

  /** Returns whether a message is half of this exchange, which is never stored. */
  static boolean includes(WindowMessage message) {
    return message.callIds().contains(CALL_ID);
  }

  private static boolean isNamed(@Nullable Object value, String name) {
    return value instanceof Enum<?> constant && constant.name().equals(name);
  }
}
