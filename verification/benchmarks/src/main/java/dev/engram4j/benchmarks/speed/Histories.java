package dev.engram4j.benchmarks.speed;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.benchmarks.speed.ChatText.Exchange;
import dev.engram4j.spring.EngramAdvisor;
import dev.engram4j.spring.EngramParams;
import java.io.IOException;
import java.util.List;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;

/** Writes an owner's history a turn at a time through Spring AI's advisor, recalling nothing. */
final class Histories implements ChatModel {
  /** Longer histories repeat these, so that few texts need embedding. */
  static final int DISTINCT_TURNS = 1_000;

  private final ChatClient client;
  private String answer = "";

  Histories(Engram memory) {
    client =
        ChatClient.builder(this).defaultAdvisors(EngramAdvisor.builder(memory).build()).build();
  }

  /** Returns a SQLite store in which {@link Fixtures#OWNER} has had this many turns. */
  static String storeOf(int turns, Fixtures fixtures) throws IOException {
    return fixtures.store(
        "turns-" + turns,
        memory -> {
          Histories history = new Histories(memory);
          for (int turn = 0; turn < turns; turn++) {
            history.turn(conversationOf(turn), fixtures.text().exchange(turn % DISTINCT_TURNS));
          }
        });
  }

  static MemoryScope conversationOf(int turn) {
    return Fixtures.OWNER.conversation("past-" + 2 * turn / Fixtures.CONVERSATION_MESSAGES);
  }

  void turn(MemoryScope scope, Exchange exchange) {
    answer = exchange.answer();
    var unused =
        client
            .prompt()
            .user(exchange.question())
            .advisors(
                turn -> turn.param(EngramParams.SCOPE, scope).param(EngramParams.RECALL, false))
            .call()
            .content();
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    return new ChatResponse(List.of(new Generation(new AssistantMessage(answer))));
  }
}
