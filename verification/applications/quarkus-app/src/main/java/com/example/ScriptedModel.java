package com.example;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import io.vertx.core.Vertx;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Says "Noted." unless it is told to do otherwise, and keeps its last prompt. */
public final class ScriptedModel {
  static volatile String lastPrompt = "";

  private ScriptedModel() {}

  public static class Blocking implements ChatModel, Supplier<ChatModel> {
    @Override
    public ChatModel get() {
      return this;
    }

    @Override
    public ChatResponse doChat(ChatRequest request) {
      return reply(request.messages());
    }
  }

  /** Answers on the event loop, as Quarkus's own clients do. */
  public static class Streaming implements StreamingChatModel, Supplier<StreamingChatModel> {
    @Override
    public StreamingChatModel get() {
      return this;
    }

    @Override
    public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
      ChatResponse response = reply(request.messages());
      Vertx.currentContext()
          .runOnContext(
              nothing -> {
                if (response.aiMessage().text() != null) {
                  handler.onPartialResponse(response.aiMessage().text());
                }
                if (!lastPrompt.endsWith("Never end.")) {
                  handler.onCompleteResponse(response);
                }
              });
    }
  }

  private static ChatResponse reply(List<ChatMessage> prompt) {
    lastPrompt = prompt.stream().map(ScriptedModel::show).collect(Collectors.joining(" | "));
    AiMessage reply = AiMessage.from("Noted.");
    if (prompt.get(prompt.size() - 1) instanceof UserMessage user
        && user.singleText().endsWith("Look it up.")) {
      reply =
          AiMessage.from(
              ToolExecutionRequest.builder()
                  .id("call-" + prompt.size())
                  .name("memory_list_recent")
                  .arguments("{}")
                  .build());
    }
    if (lastPrompt.endsWith("Insult me.")) {
      reply = AiMessage.from("You fool.");
    } else if (lastPrompt.endsWith("Curse.")) {
      reply = AiMessage.from("Darn it.");
    }
    return ChatResponse.builder().aiMessage(reply).build();
  }

  private static String show(ChatMessage message) {
    if (message instanceof UserMessage user) {
      return "user: " + user.singleText();
    } else if (message instanceof AiMessage reply) {
      return reply.hasToolExecutionRequests() ? "call" : "model: " + reply.text();
    } else if (message instanceof ToolExecutionResultMessage result) {
      return "tool: " + result.text();
    }
    return "system: " + ((SystemMessage) message).text();
  }
}
