package dev.engram4j.langchain4j;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.SystemMessage;
import dev.langchain4j.service.TokenStream;
import dev.langchain4j.service.UserMessage;
import dev.langchain4j.service.V;
import dev.langchain4j.service.memory.ChatMemoryAccess;
import java.util.concurrent.CompletableFuture;

/**
 * The service of most tests. Text goes in as a variable, so that it is never read as a template.
 */
interface Assistant extends ChatMemoryAccess {
  @SystemMessage("Be brief.")
  @UserMessage("{{text}}")
  String chat(@MemoryId Object id, @V("text") String text);

  @SystemMessage("Be brief.")
  @UserMessage("{{text}}")
  TokenStream stream(@MemoryId Object id, @V("text") String text);

  @SystemMessage("Be brief.")
  String withoutId(String text);

  Booking extract(@MemoryId Object id, @UserMessage String text);

  record Booking(int room) {}

  static String join(TokenStream stream) {
    return start(stream).orTimeout(60, SECONDS).join();
  }

  static CompletableFuture<String> start(TokenStream stream) {
    CompletableFuture<String> answer = new CompletableFuture<>();
    stream
        .onPartialResponse(token -> {})
        .onCompleteResponse(response -> answer.complete(response.aiMessage().text()))
        .onError(answer::completeExceptionally)
        .start();
    return answer;
  }
}
