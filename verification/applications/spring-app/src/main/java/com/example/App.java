package com.example;

import java.util.Iterator;
import java.util.List;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Takes triples of user, conversation and message, and prints what the model is sent for each. */
@SpringBootApplication
public class App {
  public static void main(String[] args) {
    SpringApplication.run(App.class, args);
  }

  @Bean
  ChatModel echo() {
    return prompt ->
        new ChatResponse(List.of(new Generation(new AssistantMessage(prompt.getContents()))));
  }

  @Bean
  ApplicationRunner chat(ChatClient.Builder builder) {
    ChatClient client = builder.build();
    return arguments -> {
      for (Iterator<String> words = arguments.getNonOptionArgs().iterator(); words.hasNext(); ) {
        String user = words.next();
        String conversation = words.next();
        String sent =
            client
                .prompt(words.next())
                .advisors(
                    a ->
                        a.param("engram4j_user_id", user)
                            .param("chat_memory_conversation_id", conversation))
                .call()
                .content();
        System.out.println(user + ": " + String.valueOf(sent).replace('\n', ' '));
      }
    };
  }
}
