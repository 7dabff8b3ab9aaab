package dev.engram4j.langchain4j;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.output.TokenUsage;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A model that follows a script, then says "Noted.", and refuses what a provider would refuse. */
final class ScriptedModel implements ChatModel {
  final List<ChatRequest> requests = new CopyOnWriteArrayList<>();
  private final Queue<Supplier<AiMessage>> script = new ConcurrentLinkedQueue<>();
  private final AtomicInteger callIds = new AtomicInteger();

  ScriptedModel then(Supplier<AiMessage> reply) {
    script.add(reply);
    return this;
  }

  ScriptedModel thenSay(String text) {
    return then(() -> AiMessage.from(text));
  }

  ScriptedModel thenCall(String tool, String... argumentsOfEachCall) {
    List<ToolExecutionRequest> calls =
        Stream.of(argumentsOfEachCall)
            .map(arguments -> call("call-" + callIds.incrementAndGet(), tool, arguments))
            .toList();
    return then(() -> AiMessage.from(calls));
  }

  ScriptedModel thenFail() {
    return then(
        () -> {
          throw new IllegalStateException("overloaded");
        });
  }

  static ToolExecutionRequest call(String id, String tool, String arguments) {
    return ToolExecutionRequest.builder().id(id).name(tool).arguments(arguments).build();
  }

  @Override
  public ChatResponse doChat(ChatRequest request) {
    requests.add(request);
    Prompts.assertWellFormed(request.messages());
    Supplier<AiMessage> reply = script.poll();
    return ChatResponse.builder()
        .aiMessage(reply == null ? AiMessage.from("Noted.") : reply.get())
        .tokenUsage(new TokenUsage(1, 1))
        .build();
  }

  @Override
  public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
    return CompletableFuture.supplyAsync(() -> doChat(request), task -> new Thread(task).start());
  }

  /** Answers each request on a thread of its own, as real clients may. */
  StreamingChatModel streaming() {
    return new StreamingChatModel() {
      @Override
      public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
        new Thread(() -> stream(request, handler)).start();
      }
    };
  }

  private void stream(ChatRequest request, StreamingChatResponseHandler handler) {
    try {
      ChatResponse response = doChat(request);
      if (response.aiMessage().text() != null) {
        handler.onPartialResponse(response.aiMessage().text());
      }
      handler.onCompleteResponse(response);
    } catch (RuntimeException | AssertionError e) {
      handler.onError(e);
    }
  }

  List<ChatMessage> lastMessages() {
    return requests.get(requests.size() - 1).messages();
  }

  String lastPrompt() {
    return Prompts.text(lastMessages());
  }
}
