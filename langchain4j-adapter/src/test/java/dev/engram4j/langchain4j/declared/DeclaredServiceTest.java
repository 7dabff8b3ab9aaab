package dev.engram4j.langchain4j.declared;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.langchain4j.LongTermMemory;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.memory.chat.ChatMemoryProvider;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.service.tool.ToolProvider;
import dev.langchain4j.service.tool.ToolProviderResult;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** The manual's recipe for {@code @AiService}, under LangChain4j's own Spring Boot starter. */
class DeclaredServiceTest {
  @SpringBootApplication
  static class Application {
    @Bean
    Engram memory() {
      return Engram.builder().inMemory().turnDeadline(Duration.ofMinutes(1)).build();
    }

    /** Answers with the prompt's last message. */
    @Bean
    ChatModel model() {
      return new ChatModel() {
        @Override
        public ChatResponse doChat(ChatRequest request) {
          ChatMessage last = request.messages().get(request.messages().size() - 1);
          String tools = request.toolSpecifications().size() + " tools, ";
          return ChatResponse.builder().aiMessage(AiMessage.from(tools + last)).build();
        }
      };
    }

    @Bean
    LongTermMemory longTermMemory(Engram memory) {
      return LongTermMemory.of(memory);
    }

    @Bean
    ChatMemoryProvider windows(LongTermMemory longTerm) {
      return longTerm.chatMemoryProvider();
    }

    @Bean
    ContentRetriever memories(LongTermMemory longTerm) {
      return longTerm.contentRetriever();
    }

    @Bean
    ToolProvider memoryTools(LongTermMemory longTerm) {
      return request -> new ToolProviderResult(longTerm.readTools());
    }
  }

  @Test
  void aDeclaredServiceRemembersThroughBeansAlone() {
    try (ConfigurableApplicationContext context =
        new SpringApplicationBuilder(Application.class).run("--spring.main.banner-mode=off")) {
      Concierge concierge = context.getBean(Concierge.class);
      MemoryScope ann = MemoryScope.user("ann");
      concierge.chat(ann.conversation("monday"), "I'm allergic to peanuts.");

      assertThat(concierge.chat(ann.conversation("friday"), "Is there anything I can't eat?"))
          .contains("3 tools", "peanuts");
      assertThat(concierge.chat(MemoryScope.user("bob"), "Is there anything I can't eat?"))
          .doesNotContain("peanuts");
    }
  }
}
