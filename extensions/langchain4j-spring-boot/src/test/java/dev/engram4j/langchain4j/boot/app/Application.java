package dev.engram4j.langchain4j.boot.app;

import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** An application with the services of this package and no bean for memory. */
@SpringBootApplication
class Application {
  /** Answers on another thread, as a provider's client does. */
  @Bean
  StreamingChatModel streamingModel(ChatModel model) {
    return new StreamingChatModel() {
      @Override
      public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
        new Thread(() -> handler.onCompleteResponse(model.doChat(request))).start();
      }
    };
  }
}
