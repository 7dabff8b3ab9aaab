package dev.engram4j.langchain4j.boot.app;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;

/** Gives the replies that it is told to, and otherwise "Noted.". */
final class ScriptedModel implements ChatModel {
  private final Queue<AiMessage> replies = new ConcurrentLinkedQueue<>();
  private final List<ChatRequest> requests = new CopyOnWriteArrayList<>();

  void willSay(String text) {
    replies.add(AiMessage.from(text));
  }

  void willCall(String tool, String arguments) {
    replies.add(
        AiMessage.from(
            ToolExecutionRequest.builder().id(tool).name(tool).arguments(arguments).build()));
  }

  ChatRequest last() {
    return requests.get(requests.size() - 1);
  }

  String lastPrompt() {
    return last().messages().toString();
  }

  @Override
  public ChatResponse doChat(ChatRequest request) {
    requests.add(request);
    return ChatResponse.builder()
        .aiMessage(Objects.requireNonNullElse(replies.poll(), AiMessage.from("Noted.")))
        .build();
  }
}
