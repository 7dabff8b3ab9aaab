package dev.engram4j.samples.chatbot;

import dev.engram4j.MemoryScope;
import dev.engram4j.Recollection;
import dev.engram4j.spring.EngramParams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.http.MediaType;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;

/** Streams each answer as lines of JSON: what was recalled for it, then its text piece by piece. */
@RestController
class ChatController {
  private static final Logger log = LoggerFactory.getLogger(ChatController.class);

  record Question(String conversation, String text) {
    Question {
      if (!StringUtils.hasText(conversation) || !StringUtils.hasText(text)) {
        throw new IllegalArgumentException("A question needs a conversation and a text.");
      }
    }
  }

  private final ChatClient chat;

  ChatController(ChatClient.Builder builder) {
    this.chat = builder.defaultSystem("You are a friendly assistant. Answer briefly.").build();
  }

  @PostMapping(path = "/api/chat", produces = MediaType.APPLICATION_NDJSON_VALUE)
  Flux<Map<String, ?>> ask(MemoryScope owner, @RequestBody Question question) {
    MemoryScope scope = owner.conversation(question.conversation());
    return chat
        .prompt()
        .user(question.text())
        .advisors(call -> call.param(EngramParams.SCOPE, scope))
        .stream()
        .chatClientResponse()
        .index()
        .concatMapIterable(chunk -> lines(chunk.getT2(), chunk.getT1() == 0))
        .doOnError(e -> log.warn("The model did not answer", e))
        .onErrorReturn(Map.of("error", "The model did not answer. The server's log says why."));
  }

  private static List<Map<String, ?>> lines(ChatClientResponse chunk, boolean first) {
    List<Map<String, ?>> lines = new ArrayList<>();
    if (first && chunk.context().get(EngramParams.RECOLLECTION) instanceof Recollection found) {
      lines.add(Map.of("recalled", Recalled.of(found)));
    }
    Optional.ofNullable(chunk.chatResponse())
        .map(ChatResponse::getResult)
        .map(result -> result.getOutput().getText())
        .ifPresent(text -> lines.add(Map.of("text", text)));
    return lines;
  }
}
