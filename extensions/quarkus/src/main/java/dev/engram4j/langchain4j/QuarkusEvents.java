package dev.engram4j.langchain4j;

import dev.langchain4j.observability.api.event.AiServiceEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Tells the memory what guardrails decide, and which calls fail. */
@Singleton
class QuarkusEvents {
  void hear(@Observes AiServiceEvent event) {
    QuarkusCall.hear(event);
  }
}
