package dev.engram4j.samples.chatbot;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.Query;
import dev.engram4j.RecallProfile;
import dev.engram4j.Role;
import dev.engram4j.spring.EngramParams;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.springframework.ai.chat.client.ChatClientBuilderCustomizer;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import reactor.core.publisher.Flux;

/** Stands in for a model by answering with the memories that it finds in its prompt. */
class StandInModel implements ChatModel {
  private static final String OPENING = "I was sent ";

  /** The block's facts, episodes and statements, and its note on a request to forget. */
  private static final Pattern CONTENT = Pattern.compile("- .*|\\[[-\\d]+] .*|Notice from .*");

  /** Chosen when no endpoint is configured. */
  @Configuration
  @ConditionalOnExpression("environment['spring.ai.openai.base-url'] == null")
  static class Setup {
    @Bean
    @Primary
    ChatModel standInModel() {
      return new StandInModel();
    }

    /** Its answers are stored, but not recalled: they would only be memories of memories. */
    @Bean
    ChatClientBuilderCustomizer withoutItsOwnAnswers() {
      Query query =
          Query.of("")
              .profile(RecallProfile.chatbot().surroundingTurns(0))
              .where(said -> said.role() != Role.ASSISTANT || !said.text().startsWith(OPENING));
      return client -> client.defaultAdvisors(call -> call.param(EngramParams.QUERY, query));
    }
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    String message = requireNonNullElse(prompt.getUserMessage().getText(), "");
    String memories =
        message
            .lines()
            .takeWhile(line -> message.startsWith("<memory>") && !line.equals("</memory>"))
            .filter(CONTENT.asMatchPredicate())
            .collect(Collectors.joining("\n"));
    String answer =
        OPENING
            + (memories.isEmpty()
                ? "no memories for this message."
                : "these memories:\n" + memories);
    return new ChatResponse(List.of(new Generation(new AssistantMessage(answer))));
  }

  @Override
  public Flux<ChatResponse> stream(Prompt prompt) {
    return Flux.just(call(prompt));
  }
}
