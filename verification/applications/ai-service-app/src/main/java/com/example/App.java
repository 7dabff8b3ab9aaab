package com.example;

import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import java.util.Iterator;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;

/** Takes triples of user, conversation and message, and prints what the model is sent for each. */
@SpringBootApplication
public class App {
  public static void main(String[] args) {
    SpringApplication.run(App.class, args);
  }

  @Bean
  ChatModel printer() {
    return new ChatModel() {
      @Override
      public ChatResponse doChat(ChatRequest request) {
        String user = SecurityContextHolder.getContext().getAuthentication().getName();
        System.out.println(user + ": " + request.messages().toString().replace('\n', ' '));
        return ChatResponse.builder().aiMessage(AiMessage.from("Noted.")).build();
      }
    };
  }

  @Bean
  ApplicationRunner chat(Assistant assistant) {
    return arguments -> {
      for (Iterator<String> words = arguments.getNonOptionArgs().iterator(); words.hasNext(); ) {
        SecurityContextHolder.getContext()
            .setAuthentication(new TestingAuthenticationToken(words.next(), "", "ROLE_USER"));
        assistant.chat(words.next(), words.next());
      }
    };
  }
}
