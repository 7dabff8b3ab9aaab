package com.example;

import java.util.List;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.document.Document;
import org.springframework.ai.rag.advisor.RetrievalAugmentationAdvisor;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

/** Classifies each message, answers it, and returns every prompt that the model was sent for it. */
@RestController
class Chats {
  enum Queue {
    BILLING
  }

  static class Orders {
    @Tool(description = "Tells where the order is")
    String order() {
      return "It ships on Tuesday.";
    }
  }

  private final ChatClient classifier;
  private final ChatClient assistant;
  private final ChatMemory windows;
  private final ScriptedModel model;

  Chats(ChatClient.Builder builder, ChatMemory windows, ScriptedModel model) {
    this.windows = windows;
    this.model = model;
    classifier = builder.clone().defaultSystem("Classify.").build();
    assistant =
        builder
            .defaultSystem("Be brief.")
            .defaultTools(new Orders())
            .defaultAdvisors(
                MessageChatMemoryAdvisor.builder(windows).build(),
                RetrievalAugmentationAdvisor.builder()
                    .documentRetriever(query -> List.of(new Document("The hamper holds satay.")))
                    .build())
            .build();
  }

  @PostMapping("/{conversation}")
  String say(@PathVariable("conversation") String conversation, @RequestBody String text) {
    classifier.prompt(text).call().entity(Queue.class);
    assistant
        .prompt(text)
        .advisors(a -> a.param(ChatMemory.CONVERSATION_ID, conversation))
        .call()
        .content();
    return model.takePrompts();
  }

  @DeleteMapping("/{conversation}")
  void delete(@PathVariable("conversation") String conversation) {
    windows.clear(conversation);
  }
}
