package com.example;

import java.util.List;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.ToolResponseMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.stereotype.Component;

/** Classifies, looks up an order when asked for one, and otherwise says "Noted.". */
@Component
class ScriptedModel implements ChatModel {
  private final StringBuilder prompts = new StringBuilder();

  synchronized String takePrompts() {
    String all = prompts.toString();
    prompts.setLength(0);
    return all;
  }

  @Override
  public ChatOptions getOptions() {
    return ToolCallingChatOptions.builder().build();
  }

  @Override
  public synchronized ChatResponse call(Prompt prompt) {
    List<Message> messages = prompt.getInstructions();
    for (Message message : messages) {
      Object content =
          message instanceof ToolResponseMessage tool ? tool.getResponses() : message.getText();
      prompts.append(message.getMessageType()).append(": ").append(content).append('\n');
    }
    AssistantMessage reply = new AssistantMessage("Noted.");
    if (prompt.getSystemMessage().getText().equals("Classify.")) {
      reply = new AssistantMessage("\"BILLING\"");
    } else if (messages.get(messages.size() - 1).getText().contains("Query: Where is my order?")) {
      var call = new AssistantMessage.ToolCall("call-1", "function", "order", "{}");
      reply = AssistantMessage.builder().content("").toolCalls(List.of(call)).build();
    }
    return new ChatResponse(List.of(new Generation(reply)));
  }
}
