package dev.engram4j.samples.chatbot;

import static java.util.Objects.requireNonNullElse;

import dev.engram4j.CaptureFilter;
import dev.engram4j.Role;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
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
  /** Chosen when no endpoint is configured. */
  @Configuration
  @ConditionalOnExpression("environment['spring.ai.openai.base-url'] == null")
  static class Setup {
    @Bean
    @Primary
    ChatModel standInModel() {
      return new StandInModel();
    }

    /** The stand-in only echoes memories, which would come back as memories of themselves. */
    @Bean
    CaptureFilter onlyTheUsersWords() {
      return (scope, episode) -> Optional.of(episode).filter(said -> said.role() == Role.USER);
    }
  }

  @Override
  public ChatResponse call(Prompt prompt) {
    String message = requireNonNullElse(prompt.getUserMessage().getText(), "");
    String memories =
        message
            .lines()
            .takeWhile(line -> message.startsWith("<memory>") && !line.equals("</memory>"))
            .filter(line -> line.startsWith("- "))
            .collect(Collectors.joining("\n"));
    String answer =
        memories.isEmpty()
            ? "I was sent no memories for this message."
            : "I was sent these memories:\n" + memories;
    return new ChatResponse(List.of(new Generation(new AssistantMessage(answer))));
  }

  @Override
  public Flux<ChatResponse> stream(Prompt prompt) {
    return Flux.just(call(prompt));
  }
}
