package com.example.agent;

import dev.engram4j.Engram;
import dev.engram4j.EngramBuilder;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import java.time.Duration;
import java.util.UUID;

/** Runs the operator twice, then the reporter. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    ChatModel model = model();
    try (Engram memory = memory()) {
      Team team = new Team(memory, model, System.out::println);
      for (String service : new String[] {"billing", "search"}) {
        System.out.println("\n== Operator: deploy " + service);
        System.out.println(team.deploy(UUID.randomUUID().toString(), service));
      }
      System.out.println("\n== Reporter");
      System.out.println(team.report(UUID.randomUUID().toString()));
    }
  }

  private static Engram memory() {
    // An agent would rather wait for its memory than repeat a mistake.
    EngramBuilder memory = Engram.builder().turnDeadline(Duration.ofSeconds(30));
    String store = System.getProperty("store");
    return (store == null ? memory.inMemory() : memory.store(store)).build();
  }

  private static ChatModel model() {
    String url = System.getProperty("model.url");
    if (url == null) {
      System.out.println("Model: a STAND-IN that follows rules. Set -Dmodel.url for a real one.");
      return new StandIn();
    }
    String name = System.getProperty("model.name");
    if (name == null) {
      throw new IllegalArgumentException("With -Dmodel.url, also set -Dmodel.name.");
    }
    System.out.println("Model: " + name);
    return OpenAiChatModel.builder()
        .baseUrl(url)
        .modelName(name)
        .apiKey(System.getenv("OPENAI_API_KEY"))
        .build();
  }
}
