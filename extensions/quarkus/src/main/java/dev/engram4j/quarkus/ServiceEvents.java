package dev.engram4j.quarkus;

import dev.engram4j.langchain4j.QuarkusMemory;
import dev.langchain4j.observability.api.event.AiServiceEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Tells the memory what guardrails decide, and which calls fail. Only Quarkus calls this. */
@Singleton
public class ServiceEvents {
  ServiceEvents() {}

  void hear(@Observes AiServiceEvent event) {
    QuarkusMemory.hear(event);
  }
}
