package dev.engram4j.samples.chatbot;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.event.EventListener;

/** Starts the chatbot. Memory needs no set-up: the starter on the class path provides it. */
@SpringBootApplication
public class ChatbotApplication {
  public static void main(String[] args) {
    SpringApplication.run(ChatbotApplication.class, args);
  }

  @EventListener
  void printAddress(ApplicationReadyEvent ready) {
    String port = ready.getApplicationContext().getEnvironment().getProperty("local.server.port");
    System.out.println("\nThe chatbot is at http://127.0.0.1:" + port + "\n");
  }
}
